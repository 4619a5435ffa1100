/* simd.h: the matrix products that need no context. */

#include <lanekit/simd.h>

#include "harness.h"

static void gemm(const Case *c, __typeof__(SimdGemm32fNN) *function) {
    float alpha = real(c, "alpha"), beta = real(c, "beta");
    function(integer(c, "M"), integer(c, "N"), integer(c, "K"), &alpha, array(c, "A"),
             integer(c, "lda"), array(c, "B"), integer(c, "ldb"), &beta, array(c, "C"),
             integer(c, "ldc"));
}

static void gemm_nn(const Case *c) { gemm(c, CALL(SimdGemm32fNN)); }
static void gemm_nt(const Case *c) { gemm(c, CALL(SimdGemm32fNT)); }

static void layer(const Case *c) {
    CALL(SimdSynetInnerProductLayerForward)(array(c, "src"), array(c, "weight"), array(c, "bias"),
                                            integer(c, "count"), integer(c, "size"),
                                            array(c, "dst"));
}

static void product_8i(const Case *c) {
    CALL(SimdSynetInnerProduct8i)(integer(c, "M"), integer(c, "N"), integer(c, "K"),
                                  array(c, "src"), array(c, "weight"), array(c, "dst"),
                                  integer(c, "compatibility"));
}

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
    replay("SimdGemm32fNN", gemm_nn);
    replay("SimdGemm32fNT", gemm_nt);
    replay("SimdSynetInnerProductLayerForward", layer);
    replay("SimdSynetInnerProduct8i", product_8i);
    saturation();
    refusal();
}
