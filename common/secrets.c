#include "common/secrets.h"

#include "common/numbers.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum { MIN_RANDOM_LETTERS = 16, UUID_LETTERS = 36 };

static bool names_secret(const char *name, size_t length)
{
    static const char *const parts[] = {"KEY",     "TOKEN",     "SECRET",  "PASS",   "AUTH",
                                        "CRED",    "JWT",       "PWD",     "COOKIE", "BEARER",
                                        "SESSION", "SIGNATURE", "LICENSE", "WEBHOOK"};
    /* These also stand inside harmless words, such as PATH. */
    static const char *const words[] = {"PW", "PAT", "PSK", "OTP", "SIG", "SALT", "CERT", "DSN"};
    for (size_t at = 0; at < length; at++) {
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            if (strncasecmp(name + at, parts[i], strlen(parts[i])) == 0)
                return true;
        }
        if (at > 0 && isalnum((unsigned char)name[at - 1]))
            continue;
        const size_t letters = strspn(name + at, LETTERS_AND_DIGITS);
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (letters == strlen(words[i]) && strncasecmp(name + at, words[i], letters) == 0)
                return true;
        }
    }
    return false;
}

bool name_suggests_secret(const char *name)
{
    return names_secret(name, strlen(name));
}

/* Words and numbers seldom change between digits, small letters and capitals. A mask of processors
 * starts with 0x. */
static bool looks_random(const char *word, size_t length)
{
    if (length < MIN_RANDOM_LETTERS || strncasecmp(word, "0x", 2) == 0)
        return false;
    int changes = 0;
    for (size_t i = 1; i < length; i++) {
        const unsigned char before = (unsigned char)word[i - 1];
        const unsigned char letter = (unsigned char)word[i];
        changes += !isdigit(before) != !isdigit(letter) || (islower(before) && isupper(letter));
    }
    return changes >= 3;
}

/* Such as user:password@host. */
static bool has_login(const char *value)
{
    for (const char *colon = strchr(value, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        const char *const rest = colon + 1 + strspn(colon + 1, "/");
        if (rest[strcspn(rest, "@/ ")] == '@')
            return true;
    }
    return false;
}

bool value_suggests_secret(const char *value)
{
    /* How the tokens of well-known services start. */
    static const char *const starts[] = {"eyJ",    "ghp_",    "gho_",   "ghs_",  "github_pat_",
                                         "glpat-", "xoxb-",   "xoxp-",  "sk-",   "hf_",
                                         "AKIA",   "Bearer ", "Basic ", "BEGIN "};
    for (const char *word = value; *word != '\0';) {
        const size_t length = strspn(word, LETTERS_AND_DIGITS);
        for (size_t i = 0; i < COUNT_OF(starts); i++) {
            if (strncmp(word, starts[i], strlen(starts[i])) == 0)
                return true;
        }
        const size_t name = strspn(word, LETTERS_AND_DIGITS "_-");
        const bool is_set = word[name] != '\0' && strchr("=: \"", word[name]) != NULL;
        const bool is_uuid = strspn(word, "0123456789abcdefABCDEF-") == UUID_LETTERS && length == 8;
        if (looks_random(word, length) || is_uuid || (is_set && names_secret(word, name)))
            return true;
        word += length > 0 ? length : 1;
    }
    return has_login(value);
}
