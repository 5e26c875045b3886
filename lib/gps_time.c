#include "lib/gps_time.h"

#include <erfa.h>
#include <erfam.h>
#include <math.h>
#include <time.h>

static const double gps_epoch = 315964800;         /* 1980-01-06 in Unix time */
static const double unix_epoch_julian = 2440587.5; /* 1970-01-01 as a Julian date */
static const double tai_minus_gps = 19;

/* GPS - UTC, in seconds. */
static double leap_seconds(double unix_time) {
    int year = 0, month = 0, day = 0;
    double fraction = 0, tai_minus_utc = 0;
    if (!isfinite(unix_time) ||
        eraJd2cal(unix_epoch_julian, floor(unix_time / ERFA_DAYSEC), &year, &month, &day,
                  &fraction) < 0 ||
        eraDat(year, month, day, fraction, &tai_minus_utc) < 0)
        return 0;
    return tai_minus_utc - tai_minus_gps;
}

double cs_gps_from_unix(double unix_time) {
    return unix_time - gps_epoch + leap_seconds(unix_time);
}

/* The offset depends on the answer. An odd number of rounds makes a leap second repeat 23:59:59. */
double cs_unix_from_gps(double gps) {
    double unix_time = gps + gps_epoch;
    for (int round = 0; round < 3; round++)
        unix_time = gps + gps_epoch - leap_seconds(unix_time);
    return unix_time;
}

void cs_gps_to_utc_text(double gps, char text[CS_UTC_TEXT_SIZE]) {
    const time_t seconds = (time_t)floor(cs_unix_from_gps(gps));
    struct tm calendar;
    if (!gmtime_r(&seconds, &calendar) || !strftime(text, CS_UTC_TEXT_SIZE, "%FT%T", &calendar))
        text[0] = '\0';
}

double cs_sidereal_angle(double gps) {
    return eraGmst82(unix_epoch_julian, cs_unix_from_gps(gps) / ERFA_DAYSEC);
}
