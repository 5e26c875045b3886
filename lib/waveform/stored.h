/* PyCBC's compressed waveforms: amplitude and phase, straight between sample frequencies. */
#ifndef CS_LIB_WAVEFORM_STORED_H
#define CS_LIB_WAVEFORM_STORED_H

#include "lib/waveform/model.h"
#include "lib/waveform/table_error.h"

typedef struct {
    float hertz, amplitude, phase; /* PyCBC decompresses from floats too */
} cs_stored_sample;

struct cs_stored_waveform {
    const char *model_name; /* of the model that was compressed; it need not be available */
    const cs_stored_sample *samples;
    int32_t count;
};

/* For templates whose `stored` is set. It keeps a duration that is already above 0. */
extern const cs_model cs_stored_model;

/* Bins in every piece at the template's resolution, and more where the samples are dense. */
cs_status cs_stored_check_points(cs_pool *pool, const cs_template *templ,
                                 cs_spectrum_shape spectrum, cs_check_points *points);

#endif
