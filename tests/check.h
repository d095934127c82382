// cmocka, with the headers that it needs first and comparisons that fail on NaN.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_between(value, low, high) check_between((double)(value), (low), (high), #value, __FILE__, __LINE__)
#define assert_near(value, expected, within) assert_between(value, (expected) - (within), (expected) + (within))
#define assert_at_most(value, limit) assert_between(value, -INFINITY, limit)
#define assert_at_least(value, limit) assert_between(value, limit, INFINITY)

// Defines a test that needs no fixture.
#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void check_between(double value, double low, double high, const char *text, const char *file, int line)
{
    if (value >= low && value <= high)
        return;
    print_error("%s is %.9g, outside %.9g to %.9g\n", text, value, low, high);
    _fail(file, line);
}
