/* A figure: a gnuplot script in, a PNG inside the page out. Scripts hold numbers and the program's
 * own words, never text from a file, since gnuplot can run commands. */
#ifndef CS_IO_REPORT_PLOT_H
#define CS_IO_REPORT_PLOT_H

#include <stdio.h>

#include "base/pool.h"

typedef enum { CS_PLOT_HALF, CS_PLOT_WIDE } cs_plot_width;

/* Starts as {0}, and serves one figure after another. */
typedef struct {
    FILE *script; /* the caller adds its data and commands */
    FILE *picture, *messages;
    cs_plot_width width;
} cs_plot;

/* Fails, with the remedy, if gnuplot cannot draw. */
cs_status cs_plot_check(cs_plot *plot);

/* The height is in the page's pixels. Line types 1 to 6 are the detectors' colours. */
cs_status cs_plot_begin(cs_plot *plot, cs_plot_width width, int height);
cs_status cs_plot_finish(cs_plot *plot, FILE *page, const char *caption);
void cs_plot_close(cs_plot *plot);

/* An axis from `least` to `most`, both above 0 if it is logarithmic. */
typedef struct {
    double least, most;
    bool logarithmic;
} cs_axis;

/* Widens a range that starts as {INFINITY, -INFINITY}. */
void cs_axis_include(cs_axis *axis, double value);

/* Adds a margin to the range, and sets it for "x", "y" or "cb". */
void cs_plot_axis(cs_plot *plot, const char *name, const char *label, cs_axis *axis);

/* Which of `cells` equal parts of the axis holds the value; -1 if none. A figure with one point a
 * cell looks the same as with millions. */
int cs_axis_cell(const cs_axis *axis, int cells, double value);

#endif
