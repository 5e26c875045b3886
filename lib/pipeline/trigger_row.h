/* A trigger as users get it, under pycbc_inspiral's names; see docs/formats.md. */
#ifndef CS_LIB_PIPELINE_TRIGGER_ROW_H
#define CS_LIB_PIPELINE_TRIGGER_ROW_H

#include "base/numeric.h"
#include "lib/search/trigger.h"
#include "lib/waveform/template.h"

typedef struct {
    int64_t template_hash;
    double end_time, chisq_dof;
    float snr, coa_phase, chisq, sigmasq, template_duration, sg_chisq, psd_var_val;
} cs_trigger_row;

static inline cs_trigger_row cs_trigger_row_of(const cs_trigger *trigger, const cs_template *templ,
                                               int32_t sample_rate) {
    /* Where chi-squared was not computed it is 0, and the template's bins keep it 0 if reduced. */
    const int32_t bins = trigger->chisq_bins > 0 ? trigger->chisq_bins : templ->chisq_bins;
    return (cs_trigger_row){.template_hash = templ->hash,
                            .end_time = (double)trigger->sample / sample_rate,
                            .snr = trigger->snr,
                            .coa_phase = trigger->phase,
                            .chisq = trigger->chisq,
                            .chisq_dof = CS_MAX(bins, 1),
                            .sigmasq = trigger->sigmasq,
                            .template_duration = (float)templ->duration,
                            .sg_chisq = trigger->sg_chisq,
                            .psd_var_val = trigger->psd_variation};
}

#endif
