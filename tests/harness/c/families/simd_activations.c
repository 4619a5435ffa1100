/* simd.h: the activations of one array. */

#include <lanekit/simd.h>

#include "harness.h"

static void in_place(void) {
    float *x = PLACE(float, -4, 3, -1);
    CALL(SimdSynetRelu32f)(x, 3, PLACE(float, 2), x);
    CHECK(HOLDS(float, x, -8, 3, -2));
}

static void refusal(void) {
    float *y = blank(1, sizeof *y);
    CALL(SimdSynetElu32f)(PLACE(float, 1), 1, NULL, y);
    check_refused(LK_INVALID_ARGUMENT, "`alpha`");
    CHECK(is_blank(y, sizeof *y));
}

void test_simd_activations(void) {
    in_place();
    refusal();
}
