#include "base/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/numeric.h"

enum { LONGEST = 80 };

static int edit_distance(const char *typed, const char *known) {
    const int length = (int)strnlen(known, LONGEST);
    int row[LONGEST + 1] = {0};
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < LONGEST && typed[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int replaced = diagonal + (tolower((unsigned char)typed[i]) != known[j - 1]);
            diagonal = row[j];
            row[j] = CS_MIN(replaced, CS_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void cs_nearest_offer(cs_nearest_word *nearest, const char *candidate) {
    if (!candidate)
        return;
    /* Leaving out a whole end of a name counts for much less than its letters would. */
    const bool shortened = strlen(nearest->typed) >= 3 && strcasestr(candidate, nearest->typed);
    const int distance = edit_distance(nearest->typed, candidate) * (shortened ? 1 : 8);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
