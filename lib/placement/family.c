#include "lib/placement/family.h"

#include "lib/waveform/binary.h"
#include "lib/waveform/model.h"

/* Of the limit on the length, so that the terms left out of the chirp time seldom matter. */
static const double AIM = 0.997;

cs_texts cs_placement_approximants(const cs_placement_options *options) {
    static const char *circular[] = {"SPAtmplt:mtotal<4", "IMRPhenomD:else"};
    static const char *eccentric[] = {"TaylorF2Ecc"};
    if (options->approximants.count > 0)
        return options->approximants;
    return options->ranges.max_eccentricity > 0 ? (cs_texts){eccentric, 1}
                                                : (cs_texts){circular, 2};
}

/* Where the 2PN chirp time is `length`. Spin counts only if it lengthens the chirp, so that the
 * template_duration, which ignores it, keeps to the limit too. */
static double start_for(const cs_template *templ, double cutoff, double length) {
    const double eta = cs_symmetric_ratio(templ), seconds = cs_total_seconds(templ);
    const double heavy = templ->mass1 / cs_total_mass(templ), light = 1 - heavy;
    const double spin_orbit = (templ->spin1z * (113 * heavy * heavy + 75 * eta) +
                               templ->spin2z * (113 * light * light + 75 * eta)) /
                              12;
    const double second = 743.0 / 252 + 11.0 / 3 * eta;
    const double third = 8.0 / 5 * (CS_MAX(spin_orbit, 0) - 4 * CS_PI);
    const double fourth = 3058673.0 / 508032 + eta * (5429.0 / 504 + eta * 617.0 / 72);
    const double newtonian = 5 * seconds / (256 * eta * AIM * length); /* v^8 */
    double v = sqrt(sqrt(sqrt(newtonian)));
    for (int step = 0; step < 2; step++)
        v = sqrt(sqrt(sqrt(newtonian * (1 + v * v * (second + v * (third + v * fourth))))));
    return fmax(cutoff, v * v * v / (CS_PI * seconds));
}

static cs_status blaming(const cs_template *templ, cs_status status) {
    if (status != CS_OK)
        cs_error_prefix("the ranges hold masses %.4g and %.4g with spins %.3g and %.3g",
                        templ->mass1, templ->mass2, templ->spin1z, templ->spin2z);
    return status;
}

static cs_status choose_model(const cs_family *family, cs_template *templ) {
    const char *name = NULL;
    CS_TRY(cs_bank_rules_approximant(&family->rules, templ, &name));
    CS_TRY(cs_model_find(name, &templ->model));
    cs_template_end_as_signal(templ);
    /* Ours need no preparation to be evaluated, and it would double their cost. */
    return family->is_costly ? templ->model->prepare(templ, family->noise->spectrum) : CS_OK;
}

cs_status cs_family_member(const cs_family *family, const cs_space_point *point,
                           cs_template *templ) {
    const double cutoff = family->noise->band.least, length = family->options.max_template_length;
    *templ = (cs_template){.order = -1, .tile_set = -1};
    cs_space_binary(&family->space, point, templ);
    templ->f_lower = templ->f_reference = length > 0 ? start_for(templ, cutoff, length) : cutoff;
    return blaming(templ, choose_model(family, templ));
}

static cs_status shorten(const cs_family *family, cs_template *templ) {
    const double length = family->options.max_template_length;
    const cs_spectrum_shape fine = {1.0 / 1024, (int32_t)(1024 * family->noise->band.most)};
    while (length > 0 && templ->f_lower < family->noise->band.most) {
        float delay = 0;
        CS_TRY(cs_waveform_length(templ, fine, &delay));
        if (!(delay > length))
            break;
        templ->f_reference = templ->f_lower *= pow(delay / (AIM * length), 3.0 / 8);
    }
    return CS_OK;
}

cs_status cs_family_template(const cs_family *family, const cs_space_point *point,
                             cs_template *templ) {
    CS_TRY(cs_family_member(family, point, templ));
    return blaming(templ, shorten(family, templ));
}

static cs_status check_member(const cs_family *family, cs_template *templ) {
    const cs_match_noise *noise = family->noise;
    CS_TRY(cs_template_check_parameters(templ));
    CS_TRY(templ->model->prepare(templ, noise->spectrum));
    const double end = cs_waveform_band(templ, noise->spectrum).end_bin * noise->spectrum.delta_f;
    if (end > templ->f_lower + 1)
        return CS_OK;
    return cs_fail(
        CS_BAD_INPUT,
        "%s would start at %.4g Hz and end at %.4g Hz, which leaves nothing to match; %s",
        templ->model->name, templ->f_lower, end,
        templ->f_lower > noise->band.least
            ? "raise --max-template-length"
            : "lower the masses or --low-frequency-cutoff, or use a model with a merger");
}

static cs_status check_corners(const cs_family *family) {
    enum { STEPS = 8, CORNERS = 8 };
    for (int step = STEPS; step >= 0; step--)
        for (int corner = 0; corner < CORNERS; corner++) {
            const double spin = corner >> 1 & 1;
            const cs_space_point point = {
                {(double)step / STEPS, corner & 1, spin, spin, corner >> 2}};
            cs_template templ;
            CS_TRY(cs_family_member(family, &point, &templ));
            CS_TRY(blaming(&templ, check_member(family, &templ)));
        }
    return CS_OK;
}

cs_status cs_family_make(const cs_placement_options *options, const cs_match_noise *noise,
                         cs_family *family) {
    const cs_bank_ranges *ranges = &options->ranges;
    *family = (cs_family){.noise = noise,
                          .options = {.approximants = cs_placement_approximants(options),
                                      .max_template_length = options->max_template_length}};
    if (!(ranges->min_mass1 > 0 && ranges->max_mass1 > 0 && ranges->min_mass2 > 0 &&
          ranges->max_mass2 > 0))
        return cs_fail(CS_BAD_INPUT, "the ranges need all of --min-mass1, --max-mass1, --min-mass2 "
                                     "and --max-mass2");
    CS_TRY(cs_space_make(ranges, &family->space));
    CS_TRY(cs_bank_rules_parse(&family->options, &family->owner, &family->rules));
    for (int i = 0; i < family->options.approximants.count; i++) {
        const cs_model *model = NULL;
        CS_TRY(cs_model_find(family->rules.approximants[i].model_name, &model));
        family->is_eccentric |= model == &cs_taylor_f2_ecc;
        family->is_costly |= !cs_model_built_in(model->name);
    }
    return check_corners(family);
}

void cs_family_release(cs_family *family) {
    cs_pool_release(&family->owner.pool);
}
