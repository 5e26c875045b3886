/* A bank's checked templates. Only the columns and a few bytes a row are held, since 25 million
 * whole templates would take 3.2 GB; one is put together when it is asked for. */
#ifndef CS_LIB_BANK_TEMPLATES_H
#define CS_LIB_BANK_TEMPLATES_H

#include "lib/parameters/table.h"
#include "lib/search/settings.h"

enum { CS_MAX_BANK_MODELS = 255, CS_MAX_TILE_SETS = INT16_MAX };

/* What the options and the model make of a row. It holds no address, so ranks can exchange it. */
typedef struct {
    double f_final;
    float duration, length;
    int32_t chisq_bins : 18, resolution : 5;
    uint32_t rounds_start_up : 1;
    uint32_t model : 8; /* among the bank's */
    int16_t tile_set;
    uint16_t raised_hertz; /* by --max-template-length */
} cs_row_outcome;

typedef struct {
    cs_pool pool;
    int32_t count;
    cs_tile_set *tile_sets;
    int32_t tile_set_count;

    /* The rest is read through the functions below. */
    const cs_template *whole; /* if not NULL, it stands for all that follows */
    cs_parameter_table columns;
    double cutoff;
    bool has_own_starts;
    int32_t order;
    const cs_model **models;
    cs_row_outcome *outcomes;          /* NULL: a template is its parameters alone */
    const cs_stored_waveform **stored; /* NULL: there are none */
    int32_t *kept;                     /* the source's row of each template; NULL: all are kept */
} cs_bank;

/* A view of the caller's templates. */
static inline cs_bank cs_bank_of(const cs_template *templates, int32_t count) {
    return (cs_bank){.count = count, .whole = templates};
}

cs_template cs_bank_template(const cs_bank *bank, int32_t row);

/* Seconds that a template lasts from where it is filtered. Not for a view. */
float cs_bank_length(const cs_bank *bank, int32_t row);

/* As the template's own, for loops over the whole bank. */
int32_t cs_bank_chisq_bins(const cs_bank *bank, int32_t row);
int32_t cs_bank_resolution(const cs_bank *bank, int32_t row);

/* Hz: the lowest f_lower. */
double cs_bank_lowest_start(const cs_bank *bank);

/* Removes the templates that are not wanted, but leaves at least one. Not for a view. */
cs_status cs_bank_thin(cs_bank *bank, bool (*wanted)(const void *context, const cs_template *templ),
                       const void *context);

/* A row of the source as its columns give it, before it has a model. */
cs_template cs_bank_parameters(const cs_bank *bank, int32_t source_row);

#endif
