#include "transports/fabric_provider.h"

#include "common/numbers.h"

#include <string.h>
#include <strings.h>

bool fabric_provider_is(const struct fi_info *offer, const char *name)
{
    const char *const whole = offer->fabric_attr->prov_name;
    const size_t length = strcspn(name, ";");
    return strcspn(whole, ";") == length && strncasecmp(whole, name, length) == 0;
}

bool fabric_provider_is_same(const struct fi_info *one, const struct fi_info *other)
{
    return strcmp(one->fabric_attr->prov_name, other->fabric_attr->prov_name) == 0;
}

static bool drives_card(const struct fi_info *offer)
{
    static const char *const NAMES[] = {"verbs", "cxi", "efa", "psm2", "opx"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        found |= fabric_provider_is(offer, NAMES[i]);
    return found;
}

bool fabric_provider_is_rdma(const struct fi_info *offer)
{
    return drives_card(offer) && strstr(offer->fabric_attr->prov_name, "ofi_rxd") == NULL;
}

/* "verbs" does not ask for verbs;ofi_rxd, nor "ofi_rxm" for tcp;ofi_rxm. */
static bool is_asked_for(const struct fi_info *offer, const char *named)
{
    return named != NULL && (drives_card(offer) ? strcasestr(named, "ofi_rxd") != NULL
                                                : fabric_provider_is(offer, named));
}

/* libfabric lists psm3 before verbs;ofi_rxm and tcp, although it only stands on their devices. */
enum preference { PREFER_RDMA, PREFER_PLAIN, PREFER_PSM3, PREFERENCE_COUNT };

static enum preference preference_of(const struct fi_info *offer)
{
    return fabric_provider_is_rdma(offer)      ? PREFER_RDMA
           : fabric_provider_is(offer, "psm3") ? PREFER_PSM3
                                               : PREFER_PLAIN;
}

struct providers fabric_providers_to_try(struct fi_info *offers, const char *named, bool has_card)
{
    struct providers list = {0};
    for (enum preference turn = 0; turn < PREFERENCE_COUNT; turn++) {
        for (struct fi_info *offer = offers; offer != NULL; offer = offer->next) {
            bool takes = preference_of(offer) == turn && list.count < MAX_PROVIDERS &&
                         (turn == PREFER_RDMA || !has_card || is_asked_for(offer, named));
            for (int i = 0; i < list.count; i++)
                takes &= !fabric_provider_is_same(list.offers[i], offer);
            if (takes)
                list.offers[list.count++] = offer;
        }
    }
    return list;
}
