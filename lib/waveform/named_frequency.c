/* The peak frequencies are fits to numerical relativity, as LALSimulation publishes them: for
 * SEOBNRv2 (Taracchini et al., arXiv:1311.2544) and SEOBNRv4 (Bohe et al., arXiv:1611.03703). */
#include "lib/waveform/named_frequency.h"

#include <string.h>

#include "kernels/shared/polynomial.h"
#include "lib/waveform/binary.h"
#include "lib/waveform/lal_library.h"
#include "lib/waveform/phenom_d_fits.h"

static double effective_spin(const cs_template *templ) {
    return (templ->spin1z + templ->spin2z) / 2 + (templ->spin1z - templ->spin2z) / 2 *
                                                     cs_mass_asymmetry(templ) /
                                                     (1 - 2 * cs_symmetric_ratio(templ));
}

static double in_hertz(const cs_template *templ, double angular_frequency) {
    return angular_frequency / (2 * CS_PI * cs_total_seconds(templ));
}

static double seobnr_v2_peak(const cs_template *templ) {
    const double eta = cs_symmetric_ratio(templ), chi = effective_spin(templ);
    const double common = log(4.500844771420863 - 9.681916048928946 * eta +
                              chi * (11.513558950322647 * eta - 4.254886879579986));
    const double boundary = 50.0 / (51 * 51); /* a mass ratio of 50 */
    if (eta > boundary)
        return in_hertz(templ, 0.43747541927878864 -
                                   (0.10933208665273314 + 0.007325831113333813 * chi) * common);
    const double extreme = (eta - 0.25) * (1651.5823693445805 + 66.87492814925524 * chi) *
                               log(5600.67382718678 - 5555.824895398546 * chi) +
                           (eta - 0.001) * (67.66455403259023 * chi - 1412.8186461833657) *
                               log(0.5680439481719505 - 0.36813967358200156 * chi);
    const double weight =
        CS_POLYNOMIAL(eta, 0.012328326527732041, -12.6575493872956, 329.2228595635586) +
        chi * CS_POLYNOMIAL(eta, 0.0008260634258180991, -0.8481231078533651, 22.05968203526603);
    return in_hertz(templ, CS_POLYNOMIAL(eta, 1.5609526077704716, -122.25721149839733,
                                         3586.2192688666914, -13869.506144441548) +
                               (eta - boundary) * (eta - boundary) * extreme + weight * common);
}

static double seobnr_v4_peak(const cs_template *templ) {
    const double chi = effective_spin(templ), equality = 4 * cs_symmetric_ratio(templ);
    const double test_mass = 25.85037751197443 - 25.81979479453255 * chi;
    const double equal_masses = 10.26207326082448 - 7.629921628648589 * chi;
    return in_hertz(templ, 0.5626787200433265 +
                               (0.00174345193125868 * chi - 0.08706198756945482) *
                                   log(test_mass + equality * (equal_masses - test_mass)));
}

static double phenom_d_peak(const cs_template *templ) {
    return cs_phenom_d_fit(templ).peak / cs_total_seconds(templ);
}

cs_status cs_named_frequency(const char *name, const cs_template *templ, double *hertz) {
    static const struct {
        const char *name;
        double (*of)(const cs_template *);
    } known[] = {{"fSEOBNRv4Peak", seobnr_v4_peak},
                 {"fSEOBNRv2Peak", seobnr_v2_peak},
                 {"fIMRPhenomDPeak", phenom_d_peak},
                 {"fSchwarzISCO", cs_isco_frequency}};
    for (int i = 0; i < CS_COUNT_OF(known); i++) {
        if (strcmp(name, known[i].name) == 0) {
            *hertz = known[i].of(templ);
            return CS_OK;
        }
    }
    return cs_lal_frequency(name, templ, hertz);
}
