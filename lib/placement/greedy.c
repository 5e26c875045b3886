#include "lib/placement/greedy.h"

enum { MOST_GAIN = 1023, NONE = -1 };

/* Candidates wait in lists by their last known gain, which can only have fallen since. */
typedef struct {
    int32_t heads[MOST_GAIN + 1];
    int32_t *next;
} gain_queue;

static const int32_t *links_of(const cs_cover_problem *problem, int32_t candidate) {
    return problem->links + (int64_t)candidate * problem->link_capacity;
}

static int32_t gain_of(const cs_cover_problem *problem, int32_t candidate) {
    const int32_t *links = links_of(problem, candidate);
    int32_t gain = 0;
    for (int32_t i = 0; i < problem->results[candidate].link_count; i++)
        gain += problem->worths[links[i]];
    return CS_MIN(gain, MOST_GAIN);
}

static void push(gain_queue *queue, int32_t candidate, int32_t gain) {
    queue->next[candidate] = queue->heads[gain];
    queue->heads[gain] = candidate;
}

static int32_t choose(const cs_cover_problem *problem, gain_queue *queue, int32_t *chosen) {
    for (int32_t gain = 0; gain <= MOST_GAIN; gain++)
        queue->heads[gain] = NONE;
    for (int32_t candidate = 0; candidate < problem->candidate_count; candidate++)
        push(queue, candidate, gain_of(problem, candidate));
    int32_t count = 0;
    for (int32_t gain = MOST_GAIN; gain >= problem->least_gain; gain--)
        while (queue->heads[gain] != NONE) {
            const int32_t candidate = queue->heads[gain], now = gain_of(problem, candidate);
            queue->heads[gain] = queue->next[candidate];
            if (now < gain) {
                push(queue, candidate, now);
                continue;
            }
            chosen[count++] = candidate;
            for (int32_t i = 0; i < problem->results[candidate].link_count; i++)
                problem->worths[links_of(problem, candidate)[i]] = 0;
        }
    return count;
}

cs_status cs_cover_greedily(const cs_cover_problem *problem, int32_t *chosen, int32_t *count) {
    cs_pool pool = {0};
    gain_queue queue;
    CS_TRY(CS_HOST_ARRAY(&pool, queue.next, problem->candidate_count));
    *count = choose(problem, &queue, chosen);
    cs_pool_release(&pool);
    return CS_OK;
}
