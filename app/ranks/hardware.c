#include "app/ranks/hardware.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/ranks/messages.h"
#include "base/log.h"
#include "base/text.h"

enum { MOST_RANKS_LOGGED = 64 };

cs_device_request cs_ranks_bind(const cs_ranks *ranks, cs_device_request request) {
    request.gpu_index += ranks->node_rank;
    request.host_sharers = ranks->node_count;
    if (request.threads == 0 && ranks->core_sharers > 1 && !getenv("OMP_NUM_THREADS")) {
        const cpu_set_t cores = cs_allowed_cores();
        request.threads = CS_MAX(1, CPU_COUNT(&cores) / ranks->core_sharers);
    }
    return request;
}

static void list_cores(const cpu_set_t *cores, char *text, size_t size) {
    size_t used = 0;
    for (int first = 0; first < CPU_SETSIZE && used < size; first++) {
        if (!CPU_ISSET(first, cores))
            continue;
        int last = first;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, cores))
            last++;
        used += snprintf(text + used, size - used, "%s%d", used ? "," : "", first);
        if (last > first && used < size)
            used += snprintf(text + used, size - used, "-%d", last);
        first = last;
    }
}

static void describe(const cs_ranks *ranks, const cs_device *device, cs_rank_hardware *own) {
    const cpu_set_t cores = cs_allowed_cores();
    snprintf(own->host, sizeof own->host, "%s", ranks->host);
    snprintf(own->device, sizeof own->device, "%s", device->name);
    snprintf(own->variant, sizeof own->variant, "%s", device->variant);
    if (device->kind == CS_DEVICE_GPU)
        snprintf(own->gpu_uuid, sizeof own->gpu_uuid, "%s", device->identity);
    list_cores(&cores, own->cores, sizeof own->cores);
    own->core_count = CPU_COUNT(&cores);
    own->threads = device->threads;
}

static bool has_gpu(const cs_rank_hardware *rank) {
    return rank->gpu_uuid[0] != '\0';
}

static bool find_shared_gpu(const cs_hardware *hardware, int *first, int *second) {
    for (*second = 1; *second < hardware->count; ++*second)
        for (*first = 0; *first < *second; ++*first)
            if (has_gpu(&hardware->ranks[*first]) &&
                !strcmp(hardware->ranks[*first].gpu_uuid, hardware->ranks[*second].gpu_uuid))
                return true;
    return false;
}

static void log_ranks(const cs_hardware *hardware) {
    for (int i = 0; i < CS_MIN(hardware->count, MOST_RANKS_LOGGED); i++) {
        const cs_rank_hardware *rank = &hardware->ranks[i];
        cs_note("rank %d: %s, %s (%s%s%.8s), %d thread%s on core%s %s", i, rank->host, rank->device,
                rank->variant, has_gpu(rank) ? ", GPU-" : "", rank->gpu_uuid, rank->threads,
                rank->threads == 1 ? "" : "s", rank->core_count == 1 ? "" : "s", rank->cores);
    }
    if (hardware->count > MOST_RANKS_LOGGED)
        cs_note("and %d more ranks, listed in /provenance/ranks",
                hardware->count - MOST_RANKS_LOGGED);
}

static void warn_of_pinning(const cs_ranks *ranks, const cs_hardware *hardware) {
    /* Open MPI pins a job of one or two ranks without being asked to. */
    const bool cores_left_idle = ranks->launcher.pinned && hardware->count <= 2 &&
                                 sysconf(_SC_NPROCESSORS_ONLN) > hardware->count;
    for (int i = 0; i < hardware->count; i++) {
        const cs_rank_hardware *rank = &hardware->ranks[i];
        if (rank->core_count == 1 && (rank->threads > 1 || cores_left_idle)) {
            cs_warn("rank %d and all its threads are pinned to one core (%s); give it more with "
                    "mpirun --bind-to none, or srun --cpus-per-task",
                    i, rank->cores);
            return;
        }
    }
}

/* CPUs of any make compute alike with one instruction set. Libraries choose a card's code by its
 * model. */
static const char *kind_of(const cs_rank_hardware *rank) {
    return has_gpu(rank) ? rank->device : rank->variant;
}

static int first_of_its_kind(const cs_hardware *hardware, int rank) {
    int first = 0;
    while (strcmp(kind_of(&hardware->ranks[first]), kind_of(&hardware->ranks[rank])) != 0)
        first++;
    return first;
}

static cs_status note_mixture(cs_hardware *hardware) {
    const cs_rank_hardware *all = hardware->ranks;
    for (int i = 1; i < hardware->count; i++)
        if (first_of_its_kind(hardware, i) == i)
            CS_TRY(cs_text_format(&hardware->pool, &hardware->mixture, "%s, %s",
                                  hardware->mixture ? hardware->mixture : kind_of(&all[0]),
                                  kind_of(&all[i])));
    if (hardware->mixture)
        cs_warn("the ranks mix %s (%s), which round differently, so the last digits and the "
                "triggers at the threshold can change from run to run; %s",
                has_gpu(all) ? "cards" : "instruction sets", hardware->mixture,
                has_gpu(all) ? "ask the scheduler for one model" : "--simd gives all the same");
    return CS_OK;
}

cs_status cs_hardware_survey(const cs_ranks *ranks, const cs_device *device,
                             cs_hardware *hardware) {
    hardware->count = ranks->count;
    CS_TRY(CS_HOST_ARRAY(&hardware->pool, hardware->ranks, ranks->count));
    const cs_rank_hardware *all = hardware->ranks;
    describe(ranks, device, &hardware->ranks[ranks->rank]);
    CS_TRY(cs_ranks_share(ranks, hardware->ranks, sizeof *all));
    for (int i = 1; i < ranks->count; i++)
        if (has_gpu(&all[i]) != has_gpu(&all[0]))
            return cs_fail(CS_BAD_INPUT,
                           "rank 0 has %s but rank %d on %s has %s, and GPUs and CPUs round "
                           "differently; give every rank a GPU, or use --device cpu",
                           all[0].device, i, all[i].host, all[i].device);
    int first = 0, second = 0;
    const bool shared = find_shared_gpu(hardware, &first, &second);
    hardware->own_gpus = has_gpu(&all[0]) && !shared;
    if (ranks->rank != 0)
        return CS_OK;
    log_ranks(hardware);
    if (shared)
        cs_warn("ranks %d and %d share one GPU on %s; one rank for each GPU is faster", first,
                second, all[first].host);
    warn_of_pinning(ranks, hardware);
    return note_mixture(hardware);
}

static cs_status write_columns(cs_hdf *file, const cs_hardware *hardware, cs_pool *pool) {
    static const struct {
        const char *name;
        size_t offset;
    } columns[] = {
        {"provenance/ranks/host", offsetof(cs_rank_hardware, host)},
        {"provenance/ranks/device", offsetof(cs_rank_hardware, device)},
        {"provenance/ranks/variant", offsetof(cs_rank_hardware, variant)},
        {"provenance/ranks/gpu_uuid", offsetof(cs_rank_hardware, gpu_uuid)},
        {"provenance/ranks/cores", offsetof(cs_rank_hardware, cores)},
    };
    const char **texts = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, texts, hardware->count));
    for (int column = 0; column < CS_COUNT_OF(columns); column++) {
        for (int i = 0; i < hardware->count; i++)
            texts[i] = (const char *)&hardware->ranks[i] + columns[column].offset;
        CS_TRY(
            cs_hdf_write_column(file, columns[column].name, CS_HDF_TEXT, hardware->count, texts));
    }
    if (hardware->mixture)
        CS_TRY(cs_hdf_write_text(file, "provenance@mixed_hardware", hardware->mixture));
    return cs_hdf_append_member(file, "provenance/ranks/threads", CS_HDF_INT32, hardware->count,
                                &hardware->ranks[0].threads, sizeof hardware->ranks[0]);
}

cs_status cs_hardware_write(cs_hdf *file, const cs_hardware *hardware) {
    cs_pool pool = {0};
    const cs_status status = write_columns(file, hardware, &pool);
    cs_pool_release(&pool);
    return status;
}
