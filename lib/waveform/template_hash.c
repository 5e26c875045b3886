#include "lib/waveform/template_hash.h"

#include <blake2.h>

int64_t cs_template_hash(const double *values, int count, bool as_floats) {
    float floats[CS_MAX_HASHED_VALUES];
    for (int i = 0; as_floats && i < count; i++)
        floats[i] = (float)values[i];
    int64_t hash = 0;
    blake2b((uint8_t *)&hash, as_floats ? (const void *)floats : values, NULL, sizeof hash,
            count * (as_floats ? sizeof(float) : sizeof(double)), 0);
    return hash;
}
