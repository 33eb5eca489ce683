#include "harness/user/profile/call.h"

uint8_t argument_places[FUNCTION_COUNT][64];

void calls_prepare(void)
{
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        const char *const letters = FUNCTIONS[function].letters;
        for (int place = 0; letters[place] != '\0'; place++) {
            if (letters[place] != '.')
                argument_places[function][letters[place] - 'A'] = (uint8_t)(place + 1);
        }
    }
}
