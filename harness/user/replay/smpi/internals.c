/* These functions of the library are C++, so they are declared by the names of their symbols. Only
 * pointers pass through them. SimGrid's plugin for the load of links is of no use here: it misses a
 * change of rate that a flow on another link causes. */
#include "harness/user/replay/smpi/internals.h"

#include <stddef.h> /* which link.h needs first */

#include <simgrid/link.h>
#include <smpi/smpi.h>
#include <stdio.h>
#include <string.h>
#include <xbt/config.h>

#define OF_SIMGRID(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

struct link_vector {
    sg_link_t *begin, *end, *end_of_room;
};

struct link_vector traversed_links(smx_activity_t message)
    OF_SIMGRID("_ZNK7simgrid6kernel8activity8CommImpl19get_traversed_linksEv");
void copy_message(smx_activity_t message, void *data, size_t bytes)
    OF_SIMGRID("_Z30smpi_comm_copy_buffer_callbackPN7simgrid6kernel8activity8CommImplEPvm");
void set_collectives(void) OF_SIMGRID("_ZN7simgrid4smpi5colls15set_collectivesEv");
void operator_delete(void *memory) OF_SIMGRID("_ZdlPv");

bool internals_are_there(void)
{
    return traversed_links != NULL && copy_message != NULL && set_collectives != NULL &&
           operator_delete != NULL;
}

void add_link_bytes(sg_link_t link, double bytes)
{
    double *const count = sg_link_get_data(link);
    if (count != NULL)
        *count += bytes;
}

/* SimGrid calls it for each message that has data. */
static void deliver(smx_activity_t message, void *data, size_t bytes)
{
    const struct link_vector links = traversed_links(message);
    for (const sg_link_t *link = links.begin; link != links.end; link++)
        add_link_bytes(*link, (double)bytes + ENVELOPE_BYTES);
    operator_delete(links.begin);
    copy_message(message, data, bytes);
}

void count_link_bytes(double *bytes, int links)
{
    for (int link = 0; link < links; link++) {
        char name[16];
        snprintf(name, sizeof name, "%d", link);
        sg_link_set_data(sg_link_by_name(name), &bytes[link]);
    }
    smpi_comm_set_copy_data_callback(deliver);
}

void choose_algorithm(const char *collective, const char *algorithm)
{
    char setting[32];
    snprintf(setting, sizeof setting, "smpi/%s", collective);
    sg_cfg_set_string(setting, algorithm);
    set_collectives();
}
