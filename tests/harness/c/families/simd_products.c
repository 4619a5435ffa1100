/* simd.h: the matrix products that need no context. */

#include <lanekit/simd.h>

#include "harness.h"

/* Three products of 255 and 127, of which the first two overflow 16 bits together. */
static int32_t large_sum(SimdSynetCompatibilityType compatibility) {
    int32_t *sum = blank(1, sizeof *sum);
    CALL(SimdSynetInnerProduct8i)(1, 1, 3, PLACE(uint8_t, 255, 255, 255),
                                  PLACE(int8_t, 127, 127, 127), sum, compatibility);
    return *sum;
}

static void saturation(void) {
    CHECK(large_sum(SimdSynetCompatibility8iPrecise) == 3 * 255 * 127);
    CHECK(large_sum(SimdSynetCompatibilityFmaAvoid) == 3 * 255 * 127);
    CHECK(large_sum(SimdSynetCompatibility8iOverflow) == INT16_MAX + 255 * 127);
}

static void refusal(void) {
    const float *ones = PLACE(float, 1, 1, 1, 1);
    float *product = blank(2, sizeof *product);
    CALL(SimdGemm32fNN)(2, 1, 2, ones, ones, 1, ones, 1, ones, product, 1);
    check_refused(LK_INVALID_ARGUMENT, "`lda`");
    CHECK(is_blank(product, 2 * sizeof *product));
}

void test_simd_products(void) {
    saturation();
    refusal();
}
