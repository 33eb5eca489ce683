/* The type that an interface may state for its elements. */
#ifndef LIBINTERCUBE_ELEMENT_TYPE_H
#define LIBINTERCUBE_ELEMENT_TYPE_H

#include "libintercube/state.h"

/* 0 for INTERCUBE_UNTYPED, and for a number that is no type. */
size_t element_type_bytes(int64_t type);
const char *element_type_name(int64_t type);
/* Collective over both programs: refuses two types that differ, unless one is INTERCUBE_UNTYPED. */
int element_type_agree(intercube_partner *partner, int type);

#endif
