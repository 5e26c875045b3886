#include "lib/bank/plan_bytes.h"

#include <string.h>

#include "lib/bank/geometry.h"

enum { VERSION = 1 };

typedef struct {
    int32_t version, member_count, group_count, slice_count;
} plan_head;

static size_t size_of(const plan_head *head) {
    return sizeof *head + (uint32_t)head->member_count * sizeof(cs_member) +
           (uint32_t)head->group_count * sizeof(cs_group) +
           (uint32_t)head->slice_count * sizeof(cs_slice);
}

static cs_bank_plan plan_after(const plan_head *head) {
    cs_member *members = (cs_member *)(head + 1);
    cs_group *groups = (cs_group *)(members + head->member_count);
    return (cs_bank_plan){.member_count = head->member_count,
                          .group_count = head->group_count,
                          .slice_count = head->slice_count,
                          .members = members,
                          .groups = groups,
                          .slices = (cs_slice *)(groups + head->group_count)};
}

cs_status cs_plan_pack(const cs_bank_plan *plan, cs_pool *pool, cs_plan_bytes *packed) {
    const plan_head head = {VERSION, plan->member_count, plan->group_count, plan->slice_count};
    char *bytes = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, bytes, size_of(&head)));
    const cs_bank_plan copy = plan_after(memcpy(bytes, &head, sizeof head));
    memcpy(copy.members, plan->members, plan->member_count * sizeof *plan->members);
    memcpy(copy.groups, plan->groups, plan->group_count * sizeof *plan->groups);
    memcpy(copy.slices, plan->slices, plan->slice_count * sizeof *plan->slices);
    *packed = (cs_plan_bytes){bytes, size_of(&head)};
    return CS_OK;
}

/* Whether slices follow each other through the groups, and groups through the members. A slice has
 * roots for all its groups or for none. */
static bool is_tiled(const cs_bank_plan *plan, bool may_have_roots) {
    int64_t groups = 0, members = 0;
    for (const cs_slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++) {
        if (slice->first_group != groups || slice->first_member != members ||
            slice->group_count < 1 || slice->group_count > plan->group_count - groups)
            return false;
        const cs_group *first = &plan->groups[groups];
        for (const cs_group *group = first; group < first + slice->group_count; group++) {
            if (group->first_member != members || group->member_count < 1 ||
                group->root >= (may_have_roots ? plan->member_count : 0) ||
                (group->root < 0) != (first->root < 0))
                return false;
            members += group->member_count;
        }
        groups += slice->group_count;
        if (members - slice->first_member != slice->member_count)
            return false;
    }
    return groups == plan->group_count && members == plan->member_count;
}

static bool holds_each_once(const cs_bank_plan *plan, int32_t largest_shift, bool *seen) {
    for (const cs_member *member = plan->members; member < plan->members + plan->member_count;
         member++) {
        if (member->templ < 0 || member->templ >= plan->member_count || seen[member->templ] ||
            member->shift < -largest_shift || member->shift > largest_shift)
            return false;
        seen[member->templ] = true;
    }
    return true;
}

cs_status cs_plan_unpack(cs_plan_bytes packed, const cs_search_settings *settings,
                         int32_t template_count, cs_bank_plan *plan) {
    const plan_head *head = packed.bytes;
    *plan = (cs_bank_plan){0};
    if (packed.size < sizeof *head || head->version != VERSION ||
        head->member_count != template_count || packed.size != size_of(head))
        return CS_OK;
    const cs_bank_plan found = plan_after(head);
    cs_pool scratch = {0};
    bool *seen = NULL;
    CS_TRY(CS_HOST_ARRAY(&scratch, seen, template_count));
    if (is_tiled(&found, cs_can_group(settings)) &&
        holds_each_once(&found, cs_block_geometry_of(settings).largest_shift, seen))
        *plan = found;
    cs_pool_release(&scratch);
    return CS_OK;
}
