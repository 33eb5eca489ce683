#include "common/sha256.h"

#include <openssl/evp.h>
#include <stdio.h>

bool sha256_of_file(const char *path, char text[SHA256_TEXT_BYTES], struct error *error)
{
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return FAIL_ERRNO(error, "cannot read %s", path);
    EVP_MD_CTX *const context = EVP_MD_CTX_new();
    bool hashed = context != NULL && EVP_DigestInit_ex(context, EVP_sha256(), NULL) == 1;
    unsigned char block[16384];
    while (hashed && !feof(file) && !ferror(file))
        hashed = EVP_DigestUpdate(context, block, fread(block, 1, sizeof block, file)) == 1;
    const bool good = (!ferror(file) || FAIL_ERRNO(error, "cannot read %s", path)) &&
                      ((hashed && EVP_DigestFinal_ex(context, block, NULL) == 1) ||
                       FAIL(error, "OpenSSL cannot compute the SHA-256 of %s", path));
    for (size_t i = 0; good && i < SHA256_TEXT_BYTES / 2; i++)
        snprintf(text + 2 * i, 3, "%02x", block[i]);
    EVP_MD_CTX_free(context);
    fclose(file);
    return good;
}
