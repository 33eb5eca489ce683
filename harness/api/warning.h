/* A warning has a code, for the code that reads it, and a text, for people. */
#ifndef HARNESS_API_WARNING_H
#define HARNESS_API_WARNING_H

#include "common/codec.h"

enum warning_code {
    WARNING_UNCODED,         /* of a stored run that kept only the text */
    WARNING_OVERSUBSCRIBED,  /* there are more busy processes than cores */
    WARNING_CPU_QUOTA,       /* the same, because of a cgroup */
    WARNING_BINDING,         /* the ranks are not where they should be */
    WARNING_SIZE,            /* the case is too small for what it is meant to show */
    WARNING_PORT,            /* a port is slow or unused */
    WARNING_DEVICE,          /* an OpenCL device is a CPU, or is shared */
    WARNING_WEAK_CHECK,      /* a check could not be made, or shows less than it should */
    WARNING_NOT_JUDGED,      /* nodes, parts or paths could not be judged, or only coarsely */
    WARNING_OUTLIER,         /* a host is named, and that does not fail the run */
    WARNING_UNCONFIRMED,     /* a suspected fault did not repeat */
    WARNING_SEVERAL_TIMES,   /* a program printed more than one */
    WARNING_SEPARATE_COPIES, /* a program's ranks are not one MPI job */
    WARNING_NOT_KEPT,        /* a file that a program was to keep */
    WARNING_OTHER_PART,      /* a forecast is not of the part that the program times */
    WARNING_FROZEN_ORDER,    /* a forecast is of code that reacts to what arrives */
    WARNING_PEAK_CHANGED,
    WARNING_ABOVE_PEAK,
    WARNING_PRECISION, /* the percentage is withheld until that is declared */
    WARNING_RETRIED,
    WARNING_REPEATED, /* a launch was disturbed, and made again */
    WARNING_INCOMPLETE,
};

struct warning {
    enum warning_code code;
    const char *text;
};
struct warnings LIST(struct warning);

/* Two fields hold one list, in this order: an array of the texts, and an array of the codes. To
 * copy the list, use warnings_extend and not codec_copy. */
extern const struct codec WARNING_TEXTS_CODEC, WARNING_CODES_CODEC;

/* Appends a warning, unless the list has its text already. */
void warnings_add(struct arena *arena, struct warnings *warnings, enum warning_code code,
                  const char *format, ...) __attribute__((format(printf, 4, 5)));
/* The same for each of another list, whose texts are copied. */
void warnings_extend(struct arena *arena, struct warnings *warnings, struct warnings more);
/* The text of the first warning with this code, or NULL. */
const char *warnings_find(struct warnings warnings, enum warning_code code);

#endif
