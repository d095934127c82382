#include "core/math.h"

constexpr double LN_2 = 0.693147180559945309417;

// Each series is unrolled so that its coefficients are constants.

// Taylor series, nested so that the small terms are added first. `angle` is at most pi/4.
static inline double evaluate_sine_or_cosine(double angle, bool is_sine)
{
    double sum = 1;
    TW_UNROLLED
    for (int n = 16; n > 1; n -= 2)
        sum = 1 - sum * (angle * angle * (is_sine ? 1.0 / (n * (n + 1)) : 1.0 / (n * (n - 1))));
    return is_sine ? angle * sum : sum;
}

static double evaluate_shifted_sine(double turns, unsigned quadrant_shift)
{
    if (!isfinite(turns))
        return NAN;
    turns -= rint(turns);
    double quarters = rint(4 * turns);
    unsigned quadrant = (unsigned)(quarters + 4) + quadrant_shift;
    double angle = TW_TAU * (turns - quarters / 4);
    double value = quadrant & 1 ? evaluate_sine_or_cosine(angle, false) : evaluate_sine_or_cosine(angle, true);
    return quadrant & 2 ? -value : value;
}

double tw_sin_turns(double turns)
{
    return evaluate_shifted_sine(turns, 0);
}

double tw_cos_turns(double turns)
{
    return evaluate_shifted_sine(turns, 1);
}

// x + sign x^3/3 + x^5/5 + ...: atan for a sign of -1 and atanh for +1. |x| is at most 0.2.
static double evaluate_odd_series(double x, double sign)
{
    double sum = 0;
    TW_UNROLLED
    for (int n = 23; n > 0; n -= 2)
        sum = 1.0 / n + sign * x * x * sum;
    return x * sum;
}

double tw_atan2(double y, double x)
{
    double abs_x = fabs(x), abs_y = fabs(y);
    if (abs_x == 0 && abs_y == 0)
        return 0;
    double tangent = abs_y > abs_x ? abs_x / abs_y : abs_y / abs_x;
    for (int halvings = 0; halvings < 2; halvings++)
        tangent /= 1 + sqrt(1 + tangent * tangent);
    double angle = 4 * evaluate_odd_series(tangent, -1);
    if (abs_y > abs_x)
        angle = TW_PI / 2 - angle;
    return copysign(x < 0 ? TW_PI - angle : angle, y);
}

double tw_exp(double x)
{
    if (!(fabs(x) < 708))
        return x < 0 ? 0 : x * INFINITY;
    double exponent = rint(x / LN_2), remainder = x - exponent * LN_2, sum = 1;
    TW_UNROLLED
    for (int n = 14; n > 0; n--)
        sum = 1 + sum * (remainder * (1.0 / n));
    return ldexp(sum, (int)exponent);
}

double tw_ln(double x)
{
    if (!(x > 0))
        return x == 0 ? -INFINITY : NAN;
    int exponent;
    double fraction = frexp(x, &exponent);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        exponent--;
    }
    return exponent * LN_2 + 2 * evaluate_odd_series((fraction - 1) / (fraction + 1), 1);
}

double tw_pow(double positive, double exponent)
{
    return tw_exp(exponent * tw_ln(positive));
}

double tw_tanh(double x)
{
    double decay = tw_exp(-2 * fabs(x));
    return copysign((1 - decay) / (1 + decay), x);
}
