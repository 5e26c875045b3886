#include "lib/gps_time.h"

#include <math.h>
#include <time.h>

#include "base/numeric.h"

static const double gps_epoch = 315964800; /* 1980-01-06 in Unix time */

/* The Unix times of the midnights that followed a leap second (IERS Bulletin C). */
static const double leap_midnights[] = {362793600,  394329600,  425865600, 489024000,  567993600,
                                        631152000,  662688000,  709948800, 741484800,  773020800,
                                        820454400,  867715200,  915148800, 1136073600, 1230768000,
                                        1341100800, 1435708800, 1483228800};

double cs_gps_from_unix(double unix_time) {
    int leaps = 0;
    while (leaps < CS_COUNT_OF(leap_midnights) && unix_time >= leap_midnights[leaps])
        leaps++;
    return unix_time - gps_epoch + leaps;
}

double cs_unix_from_gps(double gps) {
    int leaps = 0;
    while (leaps < CS_COUNT_OF(leap_midnights) && gps + gps_epoch - leaps >= leap_midnights[leaps])
        leaps++;
    return gps + gps_epoch - leaps;
}

void cs_gps_to_utc_text(double gps, char text[CS_UTC_TEXT_SIZE]) {
    const time_t seconds = (time_t)floor(cs_unix_from_gps(gps));
    struct tm calendar;
    if (!gmtime_r(&seconds, &calendar) || !strftime(text, CS_UTC_TEXT_SIZE, "%FT%T", &calendar))
        text[0] = '\0';
}

/* Aoki et al. 1982, A&A 105, 359, equation 14. */
double cs_sidereal_angle(double gps) {
    const double j2000 = 946728000, day = 86400;
    const double elapsed = cs_unix_from_gps(gps) - j2000;
    const double t = elapsed / (36525 * day);
    const double seconds =
        67310.54841 + fmod(elapsed, day) + t * (8640184.812866 + t * (0.093104 - t * 6.2e-6));
    return 2 * CS_PI * (seconds / day - floor(seconds / day));
}
