#include "lib/screen/probe.h"

enum { MIN_STAGE_BANDS = 8 };

bool cs_stage_fits(cs_filter_shape shape, int32_t first_bin, cs_screen_stage stage) {
    return first_bin + stage.bins <= shape.bins &&
           stage.bins >= MIN_STAGE_BANDS * (shape.bins / CS_PROFILE_BANDS);
}

static void set_term(cs_stage_probe *probe, int sum, int band, cs_complex value) {
    probe->terms[sum][band] = value.re;
    probe->terms[sum + 1][band] = value.im;
}

/* A band's power is taken as spread evenly over it, which shrinks its term by a sinc. */
void cs_stage_probe_make(cs_filter_shape shape, const cs_cascade *cascade, int stage,
                         int32_t chance_lags, cs_stage_probe *probe) {
    const float lags_a_step = (float)shape.length / cascade->stages[stage].length;
    probe->grid = (cs_stage_grid){lags_a_step, chance_lags / lags_a_step};
    const int width = shape.bins / CS_PROFILE_BANDS;
    const float step = probe->turn_per_band = CS_PI * width / cascade->stages[stage].length;
    probe->first = cascade->first_bin / width;
    probe->count = cascade->stages[stage].bins / width;
    float sinc[3], sinc_slope[3];
    for (int t = 1; t <= 2; t++) {
        const double half = t * step / 2.0;
        sinc[t] = sin(half) / half;
        sinc_slope[t] = (cos(half) - sin(half) / half) / t;
    }
    for (int band = 0; band < probe->count; band++) {
        const float weight = cs_stage_weight(shape, cascade, stage, band * width);
        const float turn = step * (band - cascade->centre / width);
        const cs_complex once = cs_make_complex(cosf(turn), sinf(turn));
        const cs_complex twice = cs_multiply(once, once);
        probe->terms[CS_SUM_NOISE][band] = weight * weight;
        probe->terms[CS_SUM_AT_0][band] = weight;
        for (int t = 1; t <= 2; t++) {
            const cs_complex term = cs_scale(t == 1 ? once : twice, weight);
            set_term(probe, t == 1 ? CS_SUM_AT_1 : CS_SUM_AT_2, band, cs_scale(term, sinc[t]));
            set_term(probe, t == 1 ? CS_SUM_SLOPE_1 : CS_SUM_SLOPE_2, band,
                     cs_multiply(term, cs_make_complex(sinc_slope[t], sinc[t] * turn)));
        }
        set_term(probe, CS_SUM_NEIGHBOURS, band, cs_scale(twice, weight * weight * sinc[2]));
    }
}
