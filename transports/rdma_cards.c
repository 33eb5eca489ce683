#include "transports/rdma_cards.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

/* A port's state reads "4: ACTIVE". Slingshot's cards have no such file. */
static bool is_up(const char *card)
{
    char pattern[512];
    snprintf(pattern, sizeof pattern, "%s/ports/*/state", card);
    glob_t ports = {0};
    bool up = glob(pattern, 0, NULL, &ports) != 0;
    for (size_t i = 0; i < ports.gl_pathc; i++) {
        FILE *const file = fopen(ports.gl_pathv[i], "re");
        if (file != NULL) {
            up |= fgetc(file) == '4';
            fclose(file);
        }
    }
    globfree(&ports);
    return up;
}

static int list_cards(struct card cards[MAX_CARDS], bool up)
{
    glob_t found = {0};
    glob("/sys/class/{infiniband,cxi}/*", GLOB_BRACE, NULL, &found);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc && count < MAX_CARDS; i++) {
        if (is_up(found.gl_pathv[i]) != up)
            continue;
        struct card *const card = &cards[count++];
        *card = (struct card){.transport = "fabric"};
        snprintf(card->name, sizeof card->name, "%s", strrchr(found.gl_pathv[i], '/') + 1);
    }
    globfree(&found);
    return count;
}

int rdma_cards_up(struct card cards[MAX_CARDS])
{
    return list_cards(cards, true);
}

int rdma_cards_down(struct card cards[MAX_CARDS])
{
    return list_cards(cards, false);
}

/* Only Soft-RoCE names a parent, which is the interface that carries its packets. */
bool rdma_cards_are_soft(void)
{
    struct card cards[MAX_CARDS];
    const int count = rdma_cards_up(cards);
    bool soft = count > 0;
    for (int i = 0; i < count && soft; i++) {
        char path[128];
        snprintf(path, sizeof path, "/sys/class/infiniband/%.63s/parent", cards[i].name);
        glob_t parent = {0};
        soft = glob(path, 0, NULL, &parent) == 0;
        globfree(&parent);
    }
    return soft;
}
