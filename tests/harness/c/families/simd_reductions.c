/* simd.h: what sums along an axis: softmax, layer normalisation and cosine distance. */

#include <math.h>

#include <lanekit/simd.h>

#include "harness.h"

static void masked_logits(void) {
    float *x = PLACE(float, 7, -INFINITY, -INFINITY, -INFINITY);
    CALL(SimdSynetSoftmax32f)(x, 2, 2, 1, x);
    CHECK(fabsf(x[0] - 1) <= 2e-5f && x[1] == 0 && isnan(x[2]) && isnan(x[3]));
}

static void zero_vector(void) {
    float *distance = blank(1, sizeof *distance);
    CALL(SimdCosineDistance32f)(PLACE(float, 1, 2), PLACE(float, 0, 0), 2, distance);
    CHECK(isnan(*distance));
}

static void refusal(void) {
    const float *one = PLACE(float, 1);
    float *y = blank(1, sizeof *y);
    CALL(SimdSynetNormalizeLayerForwardV2)(one, 1, 1, 1, one, one, one, SimdTensorFormatUnknown,
                                           NULL, y);
    check_refused(LK_INVALID_ARGUMENT, "`format`");
    CHECK(is_blank(y, sizeof *y));
}

void test_simd_reductions(void) {
    masked_logits();
    zero_vector();
    refusal();
}
