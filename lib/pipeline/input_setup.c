#include "lib/pipeline/input_setup.h"

#include <stdatomic.h>

#include "base/clock.h"

enum { MOST_OMISSIONS_LOGGED = 20 };

typedef struct {
    const cs_input_setup *setup;
    const cs_work_queue *queue;
    int threads;
    double started;
    atomic_bool abandoned;
} strain_opening;

static bool should_end_survey(void *context) {
    const strain_opening *opening = context;
    /* A short one runs on, so that the ranks meet after it and none has to be killed. */
    return (opening->abandoned || opening->queue->stopping(opening->queue->context)) &&
           cs_now() > opening->started + 1;
}

static cs_status open_strain(void *context) {
    strain_opening *opening = context;
    const cs_work_queue *queue = opening->queue;
    cs_log_mute(queue->rank != 0);
    const cs_strain_request wanted = {
        .threads = opening->threads,
        .team = {queue->rank, queue->count, queue->combine, queue->context},
        .should_stop = should_end_survey,
        .context = opening};
    return opening->setup->open_strain(opening->setup->context, wanted);
}

/* A rank that is alone need not wait for the strain's thread. */
static cs_status group_bank(const cs_input_setup *setup, cs_planned_bank *planned,
                            cs_task *strain) {
    CS_TRY(cs_planned_bank_read(planned, setup->bank));
    if (planned->queue->share)
        CS_TRY(cs_task_result(strain));
    CS_TRY(cs_planned_bank_complete(planned));
    if (setup->campaign) {
        CS_TRY(cs_task_result(strain));
        CS_TRY(cs_campaign_thin_bank(setup->campaign, &planned->bank));
    }
    CS_TRY(cs_planned_bank_group(planned));
    return cs_task_result(strain);
}

cs_status cs_set_up_inputs(const cs_input_setup *setup, cs_planned_bank *planned) {
    strain_opening opening = {.setup = setup,
                              .queue = planned->queue,
                              .threads = planned->own->request.threads,
                              .started = cs_now()};
    cs_task strain;
    CS_TRY(cs_task_start(&strain, open_strain, &opening));
    const cs_status status = group_bank(setup, planned, &strain);
    opening.abandoned = true;
    cs_task_join(&strain);
    return status;
}

void cs_log_omissions(const cs_strain_plan *plan, const char *prefix) {
    for (int32_t i = 0; i < CS_MIN(plan->omission_count, MOST_OMISSIONS_LOGGED); i++) {
        const cs_omission *omission = &plan->omissions[i];
        cs_note("%sleft out GPS %lld to %lld (%lld s): %s", prefix, (long long)omission->span.start,
                (long long)omission->span.end, (long long)cs_span_length(omission->span),
                omission->reason);
    }
    if (plan->omission_count > MOST_OMISSIONS_LOGGED)
        cs_note("%sleft out %d more spans, which the output lists in /skipped", prefix,
                plan->omission_count - MOST_OMISSIONS_LOGGED);
}
