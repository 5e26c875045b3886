/* The table of what a simulation put in. */
#include <string.h>

#include "io/injection/columns.h"
#include "io/injection/file.h"
#include "io/text/csv_writer.h"
#include "lib/waveform/evaluate.h"

static void write_parameters(cs_csv *csv, const cs_injection *in) {
    const cs_template *source = &in->source;
    const bool is_glitch = cs_injection_is_glitch(in);
    const double values[] = {[TIME] = in->time,
                             source->mass1,
                             source->mass2,
                             source->spin1z,
                             source->spin2z,
                             source->lambda1,
                             source->lambda2,
                             source->f_lower,
                             in->f_ref,
                             in->coa_phase,
                             in->inclination,
                             in->sky.right_ascension,
                             in->sky.declination,
                             in->sky.polarization,
                             in->distance,
                             in->snr,
                             in->glitch_frequency,
                             1000 * in->glitch_sigma};
    cs_csv_text(csv, is_glitch ? CS_GLITCH_MODEL : cs_template_model_name(source));
    cs_csv_text(csv, in->detector ? in->detector->name : "");
    for (int column = TIME; column <= GLITCH_SIGMA_MS; column++) {
        const bool of_glitch = column >= SNR, of_sky = column >= RA && column <= POLARIZATION;
        const bool applies = column == TIME || column == COA_PHASE ||
                             (of_glitch == is_glitch && (in->has_sky || !of_sky));
        if (applies)
            cs_csv_real(csv, values[column], column == TIME ? 17 : 15);
        else
            cs_csv_text(csv, "");
    }
}

static cs_status write_rows(cs_csv *csv, cs_injections injections,
                            const cs_detector *const *network, int network_size,
                            const cs_snr_meter *meter) {
    for (int64_t i = 0; i < injections.count; i++) {
        write_parameters(csv, &injections.items[i]);
        for (int d = 0; d < network_size; d++) {
            double snr = 0;
            CS_TRY(cs_injection_snr(&injections.items[i], network[d], meter, &snr));
            cs_csv_real(csv, cs_injection_arrival(&injections.items[i], network[d]), 16);
            cs_csv_real(csv, snr, 6);
        }
        cs_csv_end_row(csv);
    }
    return cs_csv_commit(csv);
}

cs_status cs_injections_write(const char *path, cs_injections injections,
                              const cs_detector *const *network, int network_size,
                              const cs_snr_meter *meter) {
    char header[1024], *end = header;
    for (int column = 0; column <= GLITCH_SIGMA_MS; column++)
        end += sprintf(end, ",%.*s", CS_TEXT_NAME(&cs_injection_columns[column]));
    for (int d = 0; d < network_size; d++)
        end += sprintf(end, ",%s_time,%s_snr", network[d]->name, network[d]->name);
    cs_csv csv = {0};
    CS_TRY(cs_csv_open(path, header + 1, &csv));
    const cs_status status = write_rows(&csv, injections, network, network_size, meter);
    cs_csv_discard(&csv);
    return status;
}
