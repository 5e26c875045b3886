/* From groups to slices. */
#include "lib/bank/plan.h"

enum {
    SPLIT_GROUPS_ABOVE = 2048,
    SINGLE_WEIGHT = 16 /* a template filtered singly fills this much of a slice */
};

static cs_status split_group(cs_bank_plan *plan, cs_group whole, int32_t slice_size) {
    const int32_t largest = whole.root < 0 ? CS_MAX(slice_size / SINGLE_WEIGHT, 1)
                                           : CS_MAX(slice_size, SPLIT_GROUPS_ABOVE);
    int32_t parts = (int32_t)cs_divide_up(whole.member_count, largest);
    CS_TRY(CS_GROW_HOST_ARRAY(&plan->pool, plan->groups, plan->group_count + parts));
    for (; parts > 0; parts--) {
        const int32_t size = whole.member_count / parts;
        plan->groups[plan->group_count++] = (cs_group){whole.root, whole.first_member, size};
        whole.first_member += size;
        whole.member_count -= size;
    }
    return CS_OK;
}

cs_status cs_plan_cut(cs_bank_plan *plan, int32_t slice_size) {
    const cs_group *whole = plan->groups;
    const int32_t whole_count = plan->group_count;
    plan->groups = NULL;
    plan->group_count = 0;
    for (int32_t i = 0; i < whole_count; i++)
        CS_TRY(split_group(plan, whole[i], slice_size));
    cs_pool_drop(&plan->pool, whole);

    CS_TRY(CS_HOST_ARRAY(&plan->pool, plan->slices, plan->group_count));
    cs_slice *open = NULL;
    for (int32_t index = 0; index < plan->group_count; index++) {
        const cs_group *group = &plan->groups[index];
        if (!open || group->root < 0 || open->member_count + group->member_count > slice_size) {
            open = &plan->slices[plan->slice_count++];
            *open = (cs_slice){.first_group = index, .first_member = group->first_member};
        }
        open->group_count++;
        open->member_count += group->member_count;
    }
    return CS_OK;
}

int32_t cs_plan_slice_size(int32_t template_count, int64_t chunk_count) {
    const int64_t units = 96, smallest = 256, largest = 8192;
    return (int32_t)CS_MIN(CS_MAX(template_count * chunk_count / units, smallest), largest);
}
