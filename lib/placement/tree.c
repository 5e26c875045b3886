#include "lib/placement/tree.h"

#include "kernels/shared/match.h"

enum { NODES = CS_SKETCH_NODES, SCOUTS = 8 };

typedef struct cs_tree_item {
    float key;
    int32_t row;
} item;

typedef struct {
    const cs_match_axis *axis;
    const cs_match_sketch *sketches;
    cs_match_tree *tree;
} builder;

static const cs_match_sketch *farthest_scout(const builder *self, const cs_ruler *from,
                                             const item *items, int32_t count) {
    const cs_match_sketch *farthest = &self->sketches[items[0].row];
    float most = -1;
    for (int32_t i = 0; i < count; i += 1 + count / SCOUTS) {
        const cs_match_sketch *scout = &self->sketches[items[i].row];
        const float distance = cs_ruler_measure(from, scout->turns, 1).distance;
        farthest = distance > most ? scout : farthest;
        most = CS_MAX(most, distance);
    }
    return farthest;
}

/* Each item's place along the line between two that lie far apart. */
static void project(const builder *self, item *items, int32_t count) {
    cs_ruler ruler;
    cs_ruler_make(&self->sketches[items[count - 1].row], self->axis->nodes, &ruler);
    const cs_match_sketch *start = farthest_scout(self, &ruler, items, count);
    for (int n = 0; n < NODES; n++)
        ruler.turns[n] = start->turns[n];
    const cs_match_sketch *end = farthest_scout(self, &ruler, items, count);
    const float lag = cs_ruler_measure(&ruler, end->turns, 1).lag;
    float direction[NODES], level = 0;
    for (int n = 0; n < NODES; n++) {
        direction[n] = ruler.weights[n] * (end->turns[n] - start->turns[n]);
        level += direction[n] * ruler.per_weight;
    }
    for (int n = 0; n < NODES; n++)
        direction[n] -= level * ruler.weights[n] + lag * ruler.levers[n];
    for (int32_t i = 0; i < count; i++) {
        const float *turns = self->sketches[items[i].row].turns;
        float key = 0;
#pragma omp simd reduction(+ : key)
        for (int n = 0; n < NODES; n++)
            key += direction[n] * (turns[n] - ruler.turns[n]);
        items[i].key = key;
    }
}

/* Moves the keys below the pivot, or also those equal to it, to the front; without branches. */
static int32_t partition(item *items, int32_t count, float pivot, bool or_equal) {
    int32_t front = 0;
    for (int32_t i = 0; i < count; i++) {
        const item next = items[i];
        items[i] = items[front];
        items[front] = next;
        front += or_equal ? !(next.key > pivot) : next.key < pivot;
    }
    return front;
}

/* Brings the `wanted` least keys to the front. */
static void select_least(item *items, int32_t count, int32_t wanted) {
    while (wanted > 0 && wanted < count) {
        const float a = items[0].key, b = items[count / 2].key, c = items[count - 1].key;
        const float pivot = CS_MAX(CS_MIN(a, b), CS_MIN(CS_MAX(a, b), c));
        int32_t front = partition(items, count, pivot, false);
        if (front > wanted) {
            count = front;
            continue;
        }
        if (front == 0)
            front = partition(items, count, pivot, true);
        items += front;
        count -= front;
        wanted -= front;
    }
}

/* A query that matches a member weighs the frequencies much as that member does, so each member's
 * distance from the centre is measured with its own weights. */
static void enclose(const builder *self, const item *items, int32_t count, cs_match_branch *branch,
                    int child) {
    float centre[NODES] = {0}, radius = 0;
    for (int32_t i = 0; i < count; i++)
        for (int n = 0; n < NODES; n++)
            centre[n] += self->sketches[items[i].row].turns[n] * (1.0f / (float)count);
    for (int32_t first = 0; first < count && count > 1; first++) {
        cs_ruler ruler;
        cs_ruler_make(&self->sketches[items[first].row], self->axis->nodes, &ruler);
        const float distance = cs_ruler_measure(&ruler, centre, 1).distance;
        radius = CS_MAX(radius, distance);
    }
    for (int n = 0; n < NODES; n++)
        branch->centres[n][child] = centre[n];
    branch->radii[child] = 1.05f * radius;
}

static int32_t grow_branch(builder *self, item *items, int32_t count, int32_t child_size);

// NOLINTNEXTLINE(misc-no-recursion): the depth is logarithmic
static void divide(builder *self, item *items, int32_t count, int32_t child_size,
                   cs_match_branch *branch, int first_child) {
    const int32_t children = (int32_t)cs_divide_up(count, child_size);
    if (children == 1) {
        enclose(self, items, count, branch, first_child);
        branch->children[first_child] = grow_branch(self, items, count, child_size / CS_TREE_FAN);
        return;
    }
    const int32_t half = children / 2, front = (int32_t)((int64_t)count * half / children);
    project(self, items, count);
    select_least(items, count, front);
    divide(self, items, front, child_size, branch, first_child);
    divide(self, items + front, count - front, child_size, branch, first_child + half);
}

// NOLINTNEXTLINE(misc-no-recursion)
static int32_t grow_branch(builder *self, item *items, int32_t count, int32_t child_size) {
    const int32_t number = self->tree->branch_count++;
    cs_match_branch *branch = &self->tree->branches[number];
    *branch = (cs_match_branch){0};
    for (int child = 0; child < CS_TREE_FAN; child++)
        branch->radii[child] = -INFINITY;
    if (child_size > 1)
        divide(self, items, count, child_size, branch, 0);
    for (int child = 0; child < count && child_size == 1; child++) {
        enclose(self, items + child, 1, branch, child);
        branch->children[child] = ~items[child].row;
    }
    return number;
}

cs_status cs_match_tree_build(cs_pool *pool, const cs_match_axis *axis,
                              const cs_match_sketch *sketches, const int32_t *rows, int32_t count,
                              cs_match_tree *tree) {
    int32_t child_size = 1;
    for (int depth = 1; (int64_t)child_size * CS_TREE_FAN < count; depth++) {
        if (depth == CS_TREE_DEPTH)
            return cs_fail(CS_FAILED, "%d waveforms are too many to search at once", count);
        child_size *= CS_TREE_FAN;
    }
    /* Every branch but the root is at least half full. */
    CS_TRY(CS_GROW_HOST_ARRAY(pool, tree->branches, count / (CS_TREE_FAN / 2 - 1) + 2));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, tree->items, count));
    for (int32_t i = 0; i < count; i++)
        tree->items[i].row = rows[i];
    tree->branch_count = 0;
    grow_branch(&(builder){axis, sketches, tree}, tree->items, count, child_size);
    return CS_OK;
}
