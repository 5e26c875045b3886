#include "lib/bank/lengths.h"

#include <math.h>
#include <stdio.h>

#include "base/log.h"
#include "lib/waveform/evaluate.h"

cs_status cs_bank_check_lengths(const cs_bank *bank, cs_spectrum_shape spectrum, double start_pad,
                                double psd_inverse_length) {
    int32_t longest = 0, too_long = 0;
    float most = 0;
    for (int32_t row = 0; row < bank->count; row++) {
        const float length = cs_bank_length(bank, row);
        too_long += length > start_pad;
        longest = length > most ? row : longest;
        most = CS_MAX(most, length);
    }
    const double needed = most + psd_inverse_length / 2;
    if (bank->count == 0 || needed <= start_pad)
        return CS_OK;

    const cs_template templ = cs_bank_template(bank, longest);
    char subject[256];
    snprintf(subject, sizeof subject,
             "template %d (%.40s, masses %g and %g, hash %lld) lasts %.4g s from %.4g Hz", longest,
             cs_template_model_name(&templ), templ.mass1, templ.mass2, (long long)templ.hash, most,
             cs_waveform_band(&templ, spectrum).first_bin * spectrum.delta_f);
    if (too_long > 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s, longer than --segment-start-pad %g (%d of %d templates are); raise the "
                       "pad to %.0f, or start the templates at a higher frequency",
                       subject, start_pad, too_long, bank->count, ceil(needed));
    cs_warn("%s, which leaves less than the %g s that the inverse PSD rings for in "
            "--segment-start-pad %g; a pad of %.0f would hold both",
            subject, psd_inverse_length / 2, start_pad, ceil(needed));
    return CS_OK;
}
