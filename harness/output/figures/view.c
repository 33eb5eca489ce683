#include "harness/output/figures/view.h"

#include <string.h>

/* Either name may hold an equals sign, so the old one is recognised and not split off. */
const char *view_name(const struct view *view, const char *title)
{
    const size_t length = strlen(title);
    const char *rename = NULL;
    const json_t *used = NULL;
    json_object_foreach (view->renames, rename, used) {
        if (length > 0 && strncmp(rename, title, length) == 0 && rename[length] == '=') {
            json_object_set_new(view->renames, rename, json_true());
            return rename + length + 1;
        }
    }
    return title;
}
