/* A whole network search, for the command and the public library:
 *
 *     cs_detect detect = {0};
 *     CS_TRY(cs_detect_prepare(&request, &detect));
 *     CS_TRY(cs_detect_run(&detect));
 *     CS_TRY(cs_detect_catalogue(&detect, &candidates));
 *     cs_detect_release(&detect);                         // after a failure too
 *
 * It makes two passes over the strain, and two more with injections: the first searches each
 * detector, and the second follows up the triggers that were chosen in between. */
#ifndef CS_LIB_PIPELINE_DETECT_H
#define CS_LIB_PIPELINE_DETECT_H

#include "lib/coinc/candidates.h"
#include "lib/detect/choice.h"
#include "lib/detect/input.h"
#include "lib/pipeline/feed.h"
#include "lib/pipeline/planned_bank.h"
#include "lib/pipeline/unit_loop.h"
#include "lib/pipeline/unit_sharing.h"
#include "lib/placement/place.h"

/* The stores of one run over the strain, in the order in which they are filled. Briefs can be made
 * again from the triggers, so they need not outlast the process. */
typedef enum { CS_STORE_TRIGGERS, CS_STORE_BRIEFS, CS_STORE_EVENTS, CS_STORE_KINDS } cs_store_kind;

enum { CS_RUN_PLAIN, CS_RUN_INJECTED, CS_RUN_COUNT };

typedef struct cs_detect cs_detect;

/* All that it points to outlives the search. */
typedef struct {
    /* Of cs_detect_option_table, after cs_suggest_for_strain. It gets the other defaults. */
    cs_options *options;
    cs_device_request device;
    const cs_detect_input *inputs;
    int input_count;
    cs_bank_source bank;       /* {0}: one is placed from the options' ranges */
    cs_plan_bytes stored_plan; /* as in cs_search_options */
    cs_placement_watcher placement_watcher;
    cs_injections population; /* none: a broad prior */
    cs_injections injections; /* the search runs again with them, unless `items` is NULL */
    cs_work_queue queue;
    cs_progress_listener listener; /* hears of each pass in turn */
    /* If not NULL, runs as soon as the strain is laid out, on the only thread that may then talk to
     * other ranks. */
    cs_status (*strain_opened)(void *context, const cs_observing *observing, int threads);
    /* Every rank calls it, and has its own store. NULL: they are kept in memory. */
    cs_status (*open_store)(void *context, int run, cs_store_kind kind, int64_t unit_count,
                            cs_unit_store *store);
    void *context;
    double started; /* by cs_now() */
} cs_detect_request;

/* One detector's share of a chunk: what the first pass takes for a chunk of its own. */
typedef struct {
    int32_t chunk, detector;
} cs_detector_chunk;

struct cs_detect {
    cs_detect_request request;
    cs_detect_options options;
    cs_pool pool;
    cs_rank_device own;
    cs_placed_bank placed;
    cs_planned_bank templates;
    cs_observing observing;
    double survey_seconds;

    cs_detector_chunk *searched;
    cs_unit_grid search_grid, follow_grid;
    struct cs_detect_feed {
        cs_campaign campaign;
        cs_chunk_hooks hooks;
        cs_feed *feed;
        int32_t taken;
    } feeds[CS_NETWORK_SIZE];

    cs_task prior;
    float *log_priors;
    cs_choice choice;
    cs_unit_store stores[CS_RUN_COUNT][CS_STORE_KINDS];
    cs_collected_items gates, psds; /* on rank 0 */
    cs_rank_account account;        /* of the first passes */
    double choosing_seconds, following_seconds;
};

/* `detect` must not move. */
cs_status cs_detect_prepare(const cs_detect_request *request, cs_detect *detect);

/* Every rank calls it. Does the units that no rank's stores hold. */
cs_status cs_detect_run(cs_detect *detect);

/* Every rank calls it, and rank 0 gets the result. That starts as {0}; the caller releases its
 * pool, after a failure too. */
cs_status cs_detect_catalogue(const cs_detect *detect, cs_candidates *result);

/* One detector's CS_PART_GATES or CS_PART_PSDS from the run without injections, as a new host
 * array; `array` is the address of a pointer. On rank 0. */
cs_status cs_detect_load(const cs_detect *detect, int detector, cs_record_part part, cs_pool *pool,
                         void *array, int64_t *count);

/* Ends its threads, after which nothing reads the request's inputs. Releasing does so too. */
void cs_detect_stop(cs_detect *detect);
void cs_detect_release(cs_detect *detect);

/* The rest is for its own steps. */

/* Makes it the request's bank. */
cs_status cs_detect_place_bank(cs_detect *detect);

/* Replaces the feeds with those of a run. */
cs_status cs_detect_start_feeds(cs_detect *detect, int run);

cs_status cs_detect_take_chunk(cs_detect *detect, cs_detector_chunk wanted, const cs_chunk **chunk,
                               cs_stage_times *times);
void cs_detect_prepare_chunk(cs_detect *detect, cs_detector_chunk wanted);

cs_status cs_detect_search(cs_detect *detect, int run);
/* `owners` is as for cs_unit_loop, and each has its briefs. */
cs_status cs_detect_follow_up(cs_detect *detect, int run, const int32_t *owners);
size_t cs_detect_follow_up_memory(const cs_detect *detect);

/* Once the gates are collected. */
cs_status cs_detect_warn_of_shared_gates(cs_detect *detect);

#endif
