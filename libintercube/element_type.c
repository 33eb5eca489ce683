#include "libintercube/element_type.h"

#include "libintercube/collective.h"

static const struct {
    const char *name;
    size_t bytes;
} TYPES[] = {
    [INTERCUBE_UNTYPED] = {"no type", 0},
    [INTERCUBE_INT32] = {"int32", 4},
    [INTERCUBE_INT64] = {"int64", 8},
    [INTERCUBE_REAL32] = {"real32", 4},
    [INTERCUBE_REAL64] = {"real64", 8},
    [INTERCUBE_COMPLEX64] = {"complex64", 8},
    [INTERCUBE_COMPLEX128] = {"complex128", 16},
};

static bool is_known(int64_t type)
{
    return type >= 0 && type < (int64_t)COUNT_OF(TYPES);
}

size_t element_type_bytes(int64_t type)
{
    return is_known(type) ? TYPES[type].bytes : 0;
}

const char *element_type_name(int64_t type)
{
    return is_known(type) ? TYPES[type].name : "an unknown type";
}

int element_type_agree(intercube_partner *partner, int type)
{
    enum { MIXED = -1 };
    intercube_program *const program = partner->program;
    int64_t min = 0;
    int64_t max = 0;
    int64_t theirs = INTERCUBE_UNTYPED;
    int code = collective_range(program, type, &min, &max);
    if (code == INTERCUBE_OK)
        code = collective_compare(partner, min == max ? type : MIXED, &theirs);
    if (code != INTERCUBE_OK)
        return code;
    if (min != max || theirs == MIXED)
        return REFUSE(program, INTERCUBE_INVALID,
                      "the ranks of %s do not all state the same valid element type",
                      min != max ? program->name : partner->name);
    if (type != theirs && type != INTERCUBE_UNTYPED && theirs != INTERCUBE_UNTYPED)
        return REFUSE(program, INTERCUBE_INVALID, "%s declares elements of %s, and %s of %s",
                      program->name, element_type_name(type), partner->name,
                      element_type_name(theirs));
    return INTERCUBE_OK;
}
