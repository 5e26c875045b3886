/* The start of any search: one thread goes through the strain while another groups the bank. */
#ifndef CS_LIB_PIPELINE_INPUT_SETUP_H
#define CS_LIB_PIPELINE_INPUT_SETUP_H

#include "lib/pipeline/planned_bank.h"
#include "lib/strain/strain.h"

typedef struct {
    cs_bank_source bank;
    /* Runs on a thread of its own, the only one that may then talk to other ranks. The request
     * lacks only its options. */
    cs_status (*open_strain)(void *context, cs_strain_request wanted);
    void *context;
    /* If not NULL, open_strain fills it in, and it thins the bank. */
    const cs_campaign *campaign;
} cs_input_setup;

/* Every rank calls it. It leaves the bank grouped, but not cut into slices. */
cs_status cs_set_up_inputs(const cs_input_setup *setup, cs_planned_bank *planned);

/* Each line starts with the prefix. */
void cs_log_omissions(const cs_strain_plan *plan, const char *prefix);

#endif
