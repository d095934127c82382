#include "check.h"
#include "core/math.h"
#include "core/random.h"

TEST(functions_agree_with_libm)
{
    tw_random random = {1};
    for (int i = 0; i < 20000; i++) {
        double x = 40 * tw_random_unit(&random) - 20, y = 40 * tw_random_unit(&random) - 20;
        assert_near(tw_sin_turns(x), sin(TW_TAU * x), 1e-13);
        assert_near(tw_cos_turns(x), cos(TW_TAU * x), 1e-13);
        assert_near(tw_atan2(y, x), atan2(y, x), 1e-14);
        assert_near(tw_exp(x) / exp(x), 1, 1e-14);
        assert_near(tw_ln(exp(x)), x, 1e-13);
        assert_near(tw_tanh(x), tanh(x), 1e-14);
    }
}

TEST(quarter_turns_are_exact)
{
    assert_true(tw_sin_turns(0.25) == 1 && tw_cos_turns(0.25) == 0 && tw_cos_turns(-0.5) == -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_agree_with_libm),
                                       cmocka_unit_test(quarter_turns_are_exact)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
