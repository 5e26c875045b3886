#include "tests/support/o3_noise.h"

#include <math.h>
#include <stdlib.h>

#include "io/psd_file.h"
#include "tests/support/harness.h"

static double made_up(double hertz) {
    /* Mains, calibration lines and the suspensions' violin modes. Widths are in Hz. */
    static const struct {
        double hertz, height, width;
    } lines[] = {{35.5, 30, 0.1}, {60, 300, 0.15}, {120, 20, 0.1},  {180, 30, 0.2},
                 {303, 50, 0.3},  {435, 100, 0.1}, {503, 1e4, 0.1}, {511, 1e4, 0.1}};
    double raised = 1;
    for (int i = 0; i < CS_COUNT_OF(lines); i++)
        raised += lines[i].height / (1 + pow((hertz - lines[i].hertz) / lines[i].width, 2));
    return 1e-47 * raised *
           (2.1 + pow(hertz / 560, 2) + pow(75 / hertz, 3.5) + pow(39 / hertz, 10));
}

cs_noise_curve o3_noise_curve(cs_pool *pool) {
    cs_noise_curve curve = {.name = "like O3", .formula = made_up};
    const cs_psd_source source = {.psd_file = getenv("CHIRPSIEVE_TEST_PSD")};
    if (source.psd_file)
        assert_ok(cs_noise_curve_load(pool, &source, &curve));
    return curve;
}
