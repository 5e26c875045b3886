#include "lib/bank/geometry.h"
#include "lib/bank/plan_bytes.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

enum { SLICE_SIZE = 500 };

typedef struct {
    scene world;
    cs_bank bank;
    cs_bank_delays delays;
    cs_bank_plan plan;
} planned;

/* Enough templates for the window of curves to slide several times. */
static int set_up(void **state) {
    static planned made = {.world = {.settings = {.sample_rate = 1024,
                                                  .segment_samples = 1 << 17,
                                                  .low_frequency_cutoff = 35},
                                     .random = {7}}};
    scene_add_templates(&made.world, "TaylorF2", 1.6, 1.3, 0.3, 40000);
    scene_add_templates(&made.world, "IMRPhenomD", 20, 6, 0.8, 2000);
    scene_add_templates(&made.world, "TaylorF2", 1.6, 1.3, 0, 1)->resolution =
        CS_MAX_RESOLUTION + 1;
    made.bank = cs_bank_of(made.world.templates, made.world.template_count);
    assert_ok(cs_delays_measure(&made.world.settings, &made.bank, (cs_bank_share){0, 1, 1},
                                &made.delays));
    assert_ok(cs_plan_group(&made.delays, &made.plan));
    assert_ok(cs_plan_cut(&made.plan, SLICE_SIZE));
    *state = &made;
    return 0;
}

static int tear_down(void **state) {
    planned *made = *state;
    cs_pool_release(&made->plan.pool);
    cs_pool_release(&made->delays.pool);
    cs_pool_release(&made->world.pool);
    return 0;
}

static void require_same(const cs_bank_plan *a, const cs_bank_plan *b) {
    assert_int_equal(a->member_count, b->member_count);
    assert_int_equal(a->group_count, b->group_count);
    assert_int_equal(a->slice_count, b->slice_count);
    assert_memory_equal(a->members, b->members, a->member_count * sizeof *a->members);
    assert_memory_equal(a->groups, b->groups, a->group_count * sizeof *a->groups);
    assert_memory_equal(a->slices, b->slices, a->slice_count * sizeof *a->slices);
}

static void members_stay_within_a_filter_of_their_root(void **state) {
    const planned *made = *state;
    const cs_bank_plan *plan = &made->plan;
    const double reach = cs_block_geometry_of(&made->world.settings).spread / 2.0 + 0.6;
    const cs_delay_curve *curves = made->delays.curves;
    int32_t grouped = 0;
    for (const cs_group *group = plan->groups; group < plan->groups + plan->group_count; group++)
        for (int32_t i = 0; group->root >= 0 && i < group->member_count; i++, grouped++) {
            const cs_member member = plan->members[group->first_member + i];
            assert_int_not_equal(member.templ, made->bank.count - 1); /* the rough one */
            for (int probe = 0; probe < CS_DELAY_PROBES; probe++)
                assert_close(
                    ((double)curves[member.templ].at[probe] - curves[group->root].at[probe]) *
                        made->world.settings.sample_rate,
                    member.shift, reach);
        }
    assert_in_range(grouped, plan->member_count * 0.99, plan->member_count);
}

static void a_bank_too_large_to_keep_its_curves_gets_the_same_plan(void **state) {
    const planned *made = *state;
    cs_bank_delays without = made->delays;
    without.curves = NULL;
    without.threads = 2;
    cs_bank_plan plan;
    assert_ok(cs_plan_group(&without, &plan));
    assert_ok(cs_plan_cut(&plan, SLICE_SIZE));
    require_same(&plan, &made->plan);
    cs_pool_release(&plan.pool);
}

static bool unpacks(const planned *made, cs_plan_bytes packed, int32_t count, cs_bank_plan *plan) {
    assert_ok(cs_plan_unpack(packed, &made->world.settings, count, plan));
    return plan->slice_count > 0;
}

static void only_a_whole_plan_for_the_bank_is_unpacked(void **state) {
    planned *made = *state;
    const int32_t count = made->bank.count;
    cs_plan_bytes packed;
    cs_bank_plan plan, other;
    assert_ok(cs_plan_pack(&made->plan, &made->world.pool, &packed));
    assert_true(unpacks(made, packed, count, &plan));
    require_same(&plan, &made->plan);
    assert_false(unpacks(made, packed, count + 1, &other));
    assert_false(unpacks(made, (cs_plan_bytes){packed.bytes, packed.size - 4}, count, &other));
    assert_false(unpacks(made, (cs_plan_bytes){0}, count, &other));

    int32_t *head = (int32_t *)packed.bytes;
    int32_t *const fields[] = {&head[0],
                               &head[2],
                               &plan.members[9].templ,
                               &plan.groups[3].first_member,
                               &plan.groups[3].member_count,
                               &plan.slices[1].first_group,
                               &plan.slices[1].group_count,
                               &plan.slices[1].first_member,
                               &plan.slices[plan.slice_count - 1].member_count};
    const int32_t changes[] = {1, -1, 1 << 30, -(1 << 30)};
    for (int f = 0; f < CS_COUNT_OF(fields); f++)
        for (int c = 0; c < CS_COUNT_OF(changes); c++) {
            *fields[f] += changes[c];
            require(!unpacks(made, packed, count, &other), "field %d, changed by %d", f,
                    changes[c]);
            *fields[f] -= changes[c];
        }
    plan.groups[0].root = count;
    assert_false(unpacks(made, packed, count, &other));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_stay_within_a_filter_of_their_root),
        cmocka_unit_test(a_bank_too_large_to_keep_its_curves_gets_the_same_plan),
        cmocka_unit_test(only_a_whole_plan_for_the_bank_is_unpacked),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
