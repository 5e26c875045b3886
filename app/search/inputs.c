#include "app/search/inputs.h"

#include "app/ranks/messages.h"
#include "app/ranks/stop_request.h"
#include "io/input_files.h"

/* More would take the memory's bandwidth from the set-up, and finish little sooner. */
enum { MOST_THREADS = 8 };

cs_status cs_inputs_add(cs_search_inputs *inputs, const char *path) {
    if (!path)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&inputs->pool, inputs->paths, inputs->count + 1));
    inputs->paths[inputs->count++] = path;
    return cs_input_file_note(path);
}

static cs_status hash_share(void *context) {
    cs_search_inputs *inputs = context;
    for (int first = inputs->share_start; first < inputs->share_end; first += inputs->threads) {
        if (inputs->cancelled || cs_stop_requested())
            return cs_fail(CS_STOPPED, "stopped early");
        CS_TRY(cs_hash_inputs(inputs->files + first,
                              CS_MIN(inputs->threads, inputs->share_end - first), inputs->threads));
    }
    return CS_OK;
}

static void name_files(cs_search_inputs *inputs) {
    for (int i = 0; i < inputs->count; i++)
        inputs->files[i].path = inputs->paths[i];
}

static int share_size(const cs_search_inputs *inputs, const cs_ranks *ranks) {
    return (int)cs_divide_up(inputs->count, ranks->count);
}

cs_status cs_inputs_start_hashing(cs_search_inputs *inputs, const cs_ranks *ranks, int threads) {
    const int share = share_size(inputs, ranks);
    CS_TRY(CS_HOST_ARRAY(&inputs->pool, inputs->files, share * ranks->count));
    name_files(inputs);
    inputs->share_start = share * ranks->rank;
    inputs->share_end = CS_MIN(inputs->share_start + share, inputs->count);
    inputs->threads = CS_MIN(threads, MOST_THREADS);
    return cs_task_start(&inputs->task, hash_share, inputs);
}

cs_status cs_inputs_collect(cs_search_inputs *inputs, const cs_ranks *ranks) {
    if (inputs->collected)
        return CS_OK;
    CS_TRY(cs_task_result(&inputs->task));
    CS_TRY(cs_ranks_share(ranks, inputs->files, share_size(inputs, ranks) * sizeof(cs_input_file)));
    name_files(inputs); /* the other ranks' pointers mean nothing here */
    inputs->collected = true;
    return CS_OK;
}

void cs_inputs_release(cs_search_inputs *inputs) {
    inputs->cancelled = true;
    cs_task_join(&inputs->task);
    cs_pool_release(&inputs->pool);
}
