#include "tests/support/o3_noise.h"

#include <stdlib.h>

#include "io/psd_file.h"
#include "tests/support/harness.h"

cs_noise_curve o3_noise_curve(cs_pool *pool) {
    const char *file = getenv("CHIRPSIEVE_TEST_PSD");
    const cs_psd_source source = {.psd_model = file ? NULL : "O3Like", .psd_file = file};
    cs_noise_curve curve;
    assert_ok(cs_noise_curve_load(pool, &source, &curve));
    return curve;
}
