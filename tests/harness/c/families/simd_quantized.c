/* simd.h: the quantized inner product. */

#include <lanekit/simd.h>

#include "harness.h"

static const uint8_t *zero_point(const Case *c, const char *key) {
    return length(c, key) > 0 ? PLACE(uint8_t, integer(c, key)) : NULL;
}

static void forward(const Case *c) {
    void *context = CALL(SimdSynetQuantizedInnerProductInit)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), integer(c, "typeA"), integer(c, "typeB"),
        integer(c, "typeC"), integer(c, "transB"), integer(c, "constB"), integer(c, "hasBias"));
    CALL(SimdSynetQuantizedInnerProductSetParams)(
        context, PLACE(float, real(c, "aScale")), zero_point(c, "aZero"), array(c, "b"),
        array(c, "bScale"), array(c, "bias"), PLACE(float, real(c, "cScale")),
        zero_point(c, "cZero"));
    CHECK(CALL(SimdSynetQuantizedInnerProductInternalBufferSize)(context) >= length(c, "b"));
    const char *info = CALL(SimdSynetQuantizedInnerProductInfo)(context);
    CHECK(info && strlen(info) > 0);
    uint8_t *buf =
        blank(CALL(SimdSynetQuantizedInnerProductExternalBufferSize)(context), sizeof *buf);
    CALL(SimdSynetQuantizedInnerProductForward)(context, array(c, "A"), NULL, buf, array(c, "C"));
    CALL(SimdRelease)(context);
}

static void refusal(void) {
    SimdTensorDataType u8 = SimdTensorData8u, i8 = SimdTensorData8i;
    CHECK(CALL(SimdSynetQuantizedInnerProductInit)(1, 1, 1, u8, i8, SimdTensorData32f, SimdFalse,
                                                   SimdTrue, SimdTrue) == NULL);
    check_refused(LK_UNSUPPORTED, "`typeC`");
    CHECK(CALL(SimdSynetQuantizedInnerProductInfo)(NULL) == NULL);
    check_refused(LK_INVALID_ARGUMENT, "`context`");
}

void test_simd_quantized(void) {
    replay("SimdSynetQuantizedInnerProductForward", forward);
    refusal();
}
