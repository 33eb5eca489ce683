/* Guesses whether a setting holds a secret. In doubt, it does. */
#ifndef COMMON_SECRETS_H
#define COMMON_SECRETS_H

#include <stdbool.h>

/* For the name of a variable, a key or an option, such as UCX_PWD or --api-key. */
bool name_suggests_secret(const char *name);
/* For a value that has a URL's password, a setting with such a name, or a long random text. */
bool value_suggests_secret(const char *value);

#endif
