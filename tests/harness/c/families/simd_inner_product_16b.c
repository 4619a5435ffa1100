/* simd.h: the bfloat16 inner product, in its v6 and v7 forms. */

#include <lanekit/simd.h>

#include "harness.h"

static void *v6_context(const Case *c, const float *weight) {
    void *context = CALL(SimdSynetInnerProduct16bInit)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), integer(c, "typeA"), integer(c, "typeB"),
        integer(c, "typeC"), integer(c, "transB"), integer(c, "constB"), integer(c, "hasBias"));
    CALL(SimdSynetInnerProduct16bSetParams)(context, weight, array(c, "bias"));
    return context;
}

static void *v7_context(const Case *c, const float *weight) {
    void *context = CALL(SimdSynetInnerProduct16bInitV7)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), integer(c, "typeA"), integer(c, "typeB"),
        integer(c, "typeC"), integer(c, "transB"), integer(c, "constB"), integer(c, "hasBias"),
        integer(c, "activation"));
    CALL(SimdSynetInnerProduct16bSetParamsV7)(context, weight, array(c, "bias"),
                                              array(c, "params"));
    return context;
}

static void forward(const Case *c) {
    bool constant = integer(c, "constB"), is_v7 = length(c, "activation") > 0;
    void *b = array(c, "B");
    void *context = (is_v7 ? v7_context : v6_context)(c, constant ? b : NULL);
    if (constant) {
        CHECK(CALL(SimdSynetInnerProduct16bInternalBufferSize)(context) >= 2 * length(c, "B"));
    }
    const char *info = CALL(SimdSynetInnerProduct16bInfo)(context);
    CHECK(info && strlen(info) > 0);
    uint8_t *buf = blank(CALL(SimdSynetInnerProduct16bExternalBufferSize)(context), sizeof *buf);
    CALL(SimdSynetInnerProduct16bForward)(context, array(c, "A"), constant ? NULL : b, buf,
                                          array(c, "C"));
    CALL(SimdRelease)(context);
}

/* 257 times 259 with a bias of 0.5. In bfloat16 the factors are 256 and 260. */
static float rounded_product(SimdBool bias) {
    SimdTensorDataType f32 = SimdTensorData32f;
    void *context =
        CALL(SimdSynetInnerProduct16bInit)(1, 1, 1, f32, f32, f32, SimdFalse, SimdTrue, bias);
    CALL(SimdSynetInnerProduct16bSetParams)(context, PLACE(float, 259), PLACE(float, 0.5f));
    float *product = blank(1, sizeof *product);
    CALL(SimdSynetInnerProduct16bForward)(context, (uint8_t *)PLACE(float, 257), NULL, NULL,
                                          (uint8_t *)product);
    CALL(SimdRelease)(context);
    return *product;
}

static void refusal(void) {
    SimdTensorDataType bf16 = SimdTensorData16b;
    CHECK(CALL(SimdSynetInnerProduct16bInit)(1, 1, 1, bf16, SimdTensorData16f, bf16, SimdFalse,
                                             SimdTrue, SimdTrue) == NULL);
    check_refused(LK_UNSUPPORTED, "`typeB`");
    CHECK(CALL(SimdSynetInnerProduct16bInitV7)(1, 1, 1, bf16, bf16, bf16, SimdFalse, SimdTrue,
                                               SimdTrue, -1) == NULL);
    check_refused(LK_INVALID_ARGUMENT, "`activation`");
    CHECK(CALL(SimdSynetInnerProduct16bExternalBufferSize)(NULL) == 0);
    check_refused(LK_INVALID_ARGUMENT, "`context`");
}

void test_simd_inner_product_16b(void) {
    replay("SimdSynetInnerProduct16bForward", forward);
    CHECK(rounded_product(SimdTrue) == 256 * 260 + 0.5f);
    CHECK(rounded_product(SimdFalse) == 256 * 260);
    refusal();
}
