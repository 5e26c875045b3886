#include "lib/rank/loud_moments.h"

#include <math.h>
#include <stdlib.h>

float cs_loud_power(int64_t template_count) {
    /* A template has about peak_rate x exp(-SNR^2 / 2) peaks a second above an SNR near 6. */
    const double peak_rate = 600, loud_moments_a_second = 0.05;
    return (float)(2 * log((double)template_count * peak_rate / loud_moments_a_second));
}

static bool beats(const cs_loud_moments *moments, int place, int64_t second, float rank) {
    return rank > moments->loudest[place].rank ||
           (rank == moments->loudest[place].rank && second < moments->loudest[place].second);
}

void cs_loud_moments_offer(cs_loud_moments *moments, double time, float rank) {
    const int64_t second = (int64_t)floor(time);
    int place = 0;
    while (place < moments->count && moments->loudest[place].second != second)
        place++;
    if (place == CS_LOUD_SECONDS_KEPT)
        place--;
    if (place == moments->count)
        moments->count++;
    else if (!beats(moments, place, second, rank))
        return;
    for (; place > 0 && beats(moments, place - 1, second, rank); place--)
        moments->loudest[place] = moments->loudest[place - 1];
    moments->loudest[place].second = second;
    moments->loudest[place].rank = rank;
}

void cs_loud_moments_join(cs_loud_moments *moments, const cs_loud_moments *others) {
    for (int i = 0; i < others->count; i++)
        cs_loud_moments_offer(moments, (double)others->loudest[i].second, others->loudest[i].rank);
}

bool cs_loud_moments_hold(const cs_loud_moments *moments, double time) {
    int64_t chosen[CS_LOUD_MOMENTS];
    int count = 0;
    for (int i = 0; i < moments->count && count < CS_LOUD_MOMENTS; i++) {
        const int64_t second = moments->loudest[i].second;
        bool is_new = true;
        for (int j = 0; j < count; j++)
            is_new &= llabs(second - chosen[j]) > 1;
        if (is_new && fabs(floor(time) - (double)second) <= 1)
            return true;
        if (is_new)
            chosen[count++] = second;
    }
    return false;
}
