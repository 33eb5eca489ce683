#include "harness/output/figures/wiring.h"

#include "harness/network/topology.h"
#include "harness/output/figures/figure.h"

#include <math.h>

#define MAX_DRAWN_NODES 512

/* With switches, nodes lie on a circle around them. Without, each dimension has a direction of its
 * own, so that a torus looks like a box. */
static void print_place(FILE *out, const struct network *network, int vertex)
{
    const bool is_node = vertex < network->nodes;
    const double angle = 2 * M_PI *
                         (is_node ? (double)vertex / network->nodes
                                  : (vertex - network->nodes + 0.5) / network->switches);
    const double radius = is_node ? 1 : network->switches > 1 ? 0.5 : 0;
    double x = radius * sin(angle);
    double y = radius * cos(angle);
    if (network->switches == 0 && network->dimensions > 1) {
        x = y = 0;
        for (int i = 0; i < network->dimensions; i++) {
            const double turn = i < 2 ? i * M_PI / 2 : 0.55 + 0.83 * (i - 2);
            const double length = i < 2 ? 1 : i == 2 ? 0.95 / network->sizes[i] : 0.75 * i - 0.6;
            x += length * coordinates_of(network, vertex)[i] * cos(turn);
            y += length * coordinates_of(network, vertex)[i] * sin(turn);
        }
    }
    fprintf(out, "%.4f %.4f ", x, y);
}

static bool wraps(const struct network *network, const struct cable *cable)
{
    return network->switches == 0 && network->dimensions > 1 && cable->ends[0] > cable->ends[1];
}

static bool draw(const struct network *network, struct figure *figure, struct error *error)
{
    FILE *const out = figure->data.out;
    fputs("# cables: x y x y failed wraps\n", out);
    for (const struct cable *cable = network->cables;
         cable < network->cables + network->cable_count; cable++) {
        print_place(out, network, cable->ends[0]);
        print_place(out, network, cable->ends[1]);
        fprintf(out, "%d %d\n", cable->failed, wraps(network, cable));
    }
    fputs("\n\n# nodes and switches: x y failed is_switch number\n", out);
    for (int vertex = 0; vertex < network_vertices(network); vertex++) {
        print_place(out, network, vertex);
        fprintf(out, "%d %d %d\n", network->failed[vertex], vertex >= network->nodes,
                vertex < network->nodes ? vertex : vertex - network->nodes);
    }
    return figure_draw(figure, PLOT_WIRING, STYLES->width, error);
}

bool figure_wiring(const char *folder, const struct network *network, const char *name,
                   struct error *error)
{
    if (network->nodes > MAX_DRAWN_NODES)
        return FAIL(error, "a drawing has room for %d nodes", MAX_DRAWN_NODES);
    struct arena arena = {0};
    const struct plot_context plot = {.arena = &arena, .style = STYLES, .folder = folder};
    const struct figure_texts texts = {
        .name = "network",
        .heading = name,
        .note = "Circles are nodes, and squares are switches. A cable that "
                "closes a ring is drawn as two stubs. Failed parts are orange."};
    struct figure figure;
    const bool good = folder_make(folder, error) && figure_begin(&figure, &plot, texts, error) &&
                      draw(network, &figure, error);
    arena_release(&arena);
    return good;
}
