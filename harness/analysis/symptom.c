#include "harness/analysis/symptom.h"

#include <stdarg.h>
#include <stdio.h>

struct symptom symptom(enum severity severity, double size, const char *advice, const char *format,
                       ...)
{
    struct symptom found = {.severity = severity, .size = size, .advice = advice};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found.evidence, sizeof found.evidence, format, arguments);
    va_end(arguments);
    return found;
}

struct short_text cost_text(double seconds, double whole_seconds)
{
    struct short_text cost;
    snprintf(cost.text, sizeof cost.text, "%.12s of %.12s (%.12s)", format_seconds(seconds).text,
             format_seconds(whole_seconds).text,
             format_percent(100 * seconds / whole_seconds, 0).text);
    return cost;
}
