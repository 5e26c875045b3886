/* GPS time and the calendar. */
#ifndef CS_LIB_GPS_TIME_H
#define CS_LIB_GPS_TIME_H

#include <stdint.h>

/* Unix time counts no leap seconds; GPS time does. */
double cs_gps_from_unix(double unix_time);
double cs_unix_from_gps(double gps);

enum { CS_UTC_TEXT_SIZE = 32 };

/* Like 2015-09-14T09:50:45, rounded down to the second. */
void cs_gps_to_utc_text(double gps, char text[CS_UTC_TEXT_SIZE]);

/* Greenwich mean sidereal time, in radians, taking UT1 to be UTC. */
double cs_sidereal_angle(double gps);

#endif
