#include "lib/waveform/lal.h"

#define REMEDY                                                                                     \
    "install conda-forge's liblalsimulation and build again with "                                 \
    "-DCHIRPSIEVE_LAL_PREFIX=<its environment>"

cs_status cs_lal_model(const char *name, const cs_model **model) {
    *model = NULL;
    return cs_fail(CS_BAD_INPUT,
                   "the approximant '%s' is not one of SPAtmplt, TaylorF2 and IMRPhenomD, and this "
                   "build has no LALSimulation; for its models, " REMEDY,
                   name);
}

cs_status cs_lal_frequency(const char *name, const cs_template *templ, double *hertz) {
    (void)templ;
    *hertz = NAN;
    return cs_fail(CS_BAD_INPUT,
                   "the frequency '%s' is not built in, and this build has no LALSimulation; for "
                   "its frequencies, " REMEDY,
                   name);
}
