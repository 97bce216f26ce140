#include "unit.h"

#include "server/limiter.h"

#include <stdio.h>

static void a_window_opens_at_the_first_event(void **) {
    sb_limiter *limiter = sb_limiter_new((sb_rate){.max = 2, .window_s = 60});
    assert_true(sb_limiter_spend(limiter, "a", 5000).allowed);
    assert_true(sb_limiter_spend(limiter, "a", 6000).allowed);
    sb_allowance third = sb_limiter_spend(limiter, "a", 7500);
    assert_true(!third.allowed && third.first_refusal);
    assert_int_equal(third.retry_after_s, 58);
    assert_true(sb_limiter_spend(limiter, "b", 7500).allowed);

    sb_limiter_sweep(limiter, 64999);
    sb_allowance last = sb_limiter_spend(limiter, "a", 64999);
    assert_true(!last.allowed && !last.first_refusal);
    assert_int_equal(last.retry_after_s, 1);
    assert_true(sb_limiter_spend(limiter, "a", 65000).allowed);
    sb_limiter_free(limiter);
}

static void keys_past_the_bound_share_a_window_until_a_sweep(void **) {
    sb_limiter *limiter = sb_limiter_new((sb_rate){.max = 1, .window_s = 1});
    for (int i = 0; i <= SB_LIMITER_MAX_KEYS; i++) {
        char key[16];
        snprintf(key, sizeof key, "%d", i);
        assert_true(sb_limiter_spend(limiter, key, 0).allowed);
    }
    assert_false(sb_limiter_spend(limiter, "late", 0).allowed);
    sb_limiter_sweep(limiter, 1000);
    assert_true(sb_limiter_spend(limiter, "late", 1000).allowed);
    assert_true(sb_limiter_spend(limiter, "later", 1000).allowed);
    sb_limiter_free(limiter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_opens_at_the_first_event),
        cmocka_unit_test(keys_past_the_bound_share_a_window_until_a_sweep),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
