#include <stdlib.h>

#include "check.h"
#include "core/grid_map.h"
#include "core/random.h"

TEST(the_map_agrees_with_an_array_through_random_changes)
{
    constexpr int SIDE = 24;
    uint32_t reference[SIDE][SIDE] = {{}};
    tw_grid_map map = {};
    tw_random random = {1};
    for (uint32_t n = 1; n < 100000; n++) {
        int32_t x = (int32_t)tw_random_below(&random, SIDE), z = (int32_t)tw_random_below(&random, SIDE);
        assert_int_equal(tw_grid_map_get(&map, x - 9, -z), reference[x][z] ? reference[x][z] : TW_NOT_IN_GRID);
        reference[x][z] = tw_random_below(&random, 3) ? n : 0;
        if (reference[x][z])
            tw_grid_map_set(&map, x - 9, -z, n);
        else
            tw_grid_map_remove(&map, x - 9, -z);
    }
    free(map.entries);
}

TEST(cell_indices_round_down)
{
    assert_true(tw_grid_get_cell(-0.1, 2) == -1 && tw_grid_get_cell(-2, 2) == -1 && tw_grid_get_cell(3.9, 2) == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_agrees_with_an_array_through_random_changes),
        cmocka_unit_test(cell_indices_round_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
