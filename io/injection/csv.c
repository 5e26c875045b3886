#include "io/injection/csv.h"

#include <math.h>

#include "io/text/csv_writer.h"

static const char parameter_names[] =
    "model,detector,gps_time,mass1,mass2,spin1z,spin2z,lambda1,lambda2,f_lower,f_ref,coa_phase,"
    "inclination,ra,dec,polarization,distance,snr,glitch_frequency_hz,glitch_gaussian_sigma_ms";
/* These come last, so that the older columns keep their places. */
static const char extra_names[] =
    "spin1x,spin1y,spin2x,spin2y,eccentricity,mean_per_ano,long_asc_nodes,f_final,phase_order,"
    "spin_order,amplitude_order,tidal_order,mode_array";

static void write_cells(cs_csv *csv, bool apply, const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (apply)
            cs_csv_real(csv, values[i], 15);
        else
            cs_csv_text(csv, "");
}

#define WRITE_CELLS(csv, apply, ...)                                                               \
    write_cells(csv, apply, (double[]){__VA_ARGS__}, CS_COUNT_OF(((double[]){__VA_ARGS__})))

static void write_parameters(cs_csv *csv, const cs_injection *in) {
    const cs_template *source = &in->binary.source;
    const bool is_glitch = cs_injection_is_glitch(in);
    cs_csv_text(csv, is_glitch ? cs_glitch_name(in->glitch.shape) : in->binary.model_name);
    cs_csv_text(csv, in->detector ? in->detector->name : "");
    cs_csv_real(csv, in->time, 17);
    WRITE_CELLS(csv, !is_glitch, source->mass1, source->mass2, source->spin1z, source->spin2z,
                source->lambda1, source->lambda2, source->f_lower, in->binary.f_ref);
    WRITE_CELLS(csv, true, is_glitch ? in->glitch.phase : in->binary.coa_phase);
    WRITE_CELLS(csv, !is_glitch, in->binary.inclination);
    WRITE_CELLS(csv, in->has_sky, in->sky.right_ascension, in->sky.declination,
                in->sky.polarization);
    WRITE_CELLS(csv, !is_glitch, in->distance);
    WRITE_CELLS(csv, is_glitch, in->snr, in->glitch.frequency, 1000 * in->glitch.sigma);
}

static void write_extras(cs_csv *csv, const cs_injection *in) {
    const cs_binary_extras *extras = &in->binary.extras;
    WRITE_CELLS(csv, !cs_injection_is_glitch(in), extras->spin1x, extras->spin1y, extras->spin2x,
                extras->spin2y, extras->eccentricity, extras->mean_per_ano, extras->long_asc_nodes,
                in->binary.source.f_final, extras->phase_order, extras->spin_order,
                extras->amplitude_order, extras->tidal_order);
    cs_csv_text(csv, extras->mode_array);
}

cs_status cs_injections_write(const char *path, cs_injections injections,
                              const cs_detector *const *network, int network_size,
                              const double *snrs) {
    char header[1024], *end = header + sprintf(header, "%s", parameter_names);
    for (int d = 0; d < network_size; d++)
        end += sprintf(end, ",%s_time,%s_snr", network[d]->name, network[d]->name);
    sprintf(end, ",%s", extra_names);
    cs_csv csv = {0};
    CS_TRY(cs_csv_open(path, header, &csv));
    for (int64_t i = 0; i < injections.count; i++) {
        write_parameters(&csv, &injections.items[i]);
        for (int d = 0; d < network_size; d++) {
            cs_csv_real(&csv, cs_injection_arrival(&injections.items[i], network[d]), 16);
            cs_csv_real(&csv, snrs[i * network_size + d], 6);
        }
        write_extras(&csv, &injections.items[i]);
        cs_csv_end_row(&csv);
    }
    return cs_csv_commit(&csv);
}
