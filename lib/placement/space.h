/* The binaries that a bank is to cover, as a map from a unit cube. */
#ifndef CS_LIB_PLACEMENT_SPACE_H
#define CS_LIB_PLACEMENT_SPACE_H

#include "base/error.h"
#include "base/random.h"
#include "lib/waveform/template.h"

/* The options of the same names. A limit of 0 is none. */
typedef struct {
    double min_mass1, max_mass1, min_mass2, max_mass2;
    double min_total_mass, max_total_mass, min_chirp_mass, max_chirp_mass, max_mass_ratio;
    double max_ns_spin_mag, max_bh_spin_mag, ns_bh_boundary_mass, max_eccentricity;
} cs_bank_ranges;

typedef enum {
    CS_AXIS_CHIRP_MASS, /* logarithmic */
    CS_AXIS_MASS_RATIO, /* logarithmic, over what the ranges allow at that chirp mass */
    CS_AXIS_HEAVY_SPIN,
    CS_AXIS_LIGHT_SPIN,
    CS_AXIS_ECCENTRICITY,
    CS_AXIS_COUNT
} cs_space_axis;

typedef struct {
    double along[CS_AXIS_COUNT]; /* from 0 to 1 */
} cs_space_point;

typedef struct {
    double least, most;
} cs_extent;

/* The binaries in which a given one of mass1 and mass2 is the heavier. */
typedef struct {
    cs_extent heavy, light, chirp_mass;
    bool second_is_heavier;
} cs_space_part;

typedef struct {
    cs_bank_ranges ranges;
    cs_space_part parts[2];
    int part_count;
    cs_extent chirp_mass;
} cs_space;

/* Refuses ranges that hold no binary. */
cs_status cs_space_make(const cs_bank_ranges *ranges, cs_space *space);

/* Sets the masses, spins and eccentricity. */
void cs_space_binary(const cs_space *space, const cs_space_point *point, cs_template *binary);

/* Uniform, within a slab of the first axis. */
cs_space_point cs_space_draw(cs_extent slab, cs_random *random);

double cs_space_chirp_mass(const cs_space *space, double along);

double cs_chirp_mass_of(double mass1, double mass2);

#endif
