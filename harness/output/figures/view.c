#include "harness/output/figures/view.h"

#include <string.h>

/* Either name may hold an equals sign, so the old one is recognised and not split off. */
const char *view_name(const struct view *view, const char *title)
{
    const size_t length = strlen(title);
    FOR_EACH (struct rename, it, view->renames) {
        if (length > 0 && strncmp(it->text, title, length) == 0 && it->text[length] == '=') {
            it->is_used = true;
            return it->text + length + 1;
        }
    }
    return title;
}
