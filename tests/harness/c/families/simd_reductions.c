/* simd.h: what sums along an axis: softmax, layer normalisation and cosine distance. */

#include <math.h>

#include <lanekit/simd.h>

#include "harness.h"

static void softmax(const Case *c, __typeof__(SimdSynetSoftmax32f) *function) {
    function(array(c, "src"), integer(c, "outer"), integer(c, "count"), integer(c, "inner"),
             array(c, "dst"));
}

static void softmax_v6(const Case *c) { softmax(c, CALL(SimdSynetSoftmaxLayerForward)); }
static void softmax_32f(const Case *c) { softmax(c, CALL(SimdSynetSoftmax32f)); }

static void softmax_16b(const Case *c) {
    CALL(SimdSynetSoftmax16b)(array(c, "src"), integer(c, "outer"), integer(c, "count"),
                              integer(c, "inner"), array(c, "dst"));
}

static void normalize_32f(const Case *c) {
    SimdTensorFormatType format = integer(c, "format");
    float *buf = blank(format == SimdTensorFormatNchw ? integer(c, "spatial") : 0, sizeof *buf);
    CALL(SimdSynetNormalizeLayerForwardV2)(
        array(c, "src"), integer(c, "batch"), integer(c, "channels"), integer(c, "spatial"),
        array(c, "scale"), array(c, "shift"), real_pointer(c, "eps"), format, buf, array(c, "dst"));
}

static void normalize_16b(const Case *c) {
    float *buf = blank(integer(c, "channels"), sizeof *buf);
    CALL(SimdSynetNormalizeLayerForward16bV2)(
        array(c, "src"), integer(c, "batch"), integer(c, "channels"), integer(c, "spatial"),
        array(c, "scale"), array(c, "shift"), real_pointer(c, "eps"), integer(c, "format"), buf,
        array(c, "dst"));
}

static void cosine(const Case *c) {
    CALL(SimdCosineDistance32f)(array(c, "a"), array(c, "b"), integer(c, "size"), array(c, "dst"));
}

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
    replay("SimdSynetSoftmaxLayerForward", softmax_v6);
    replay("SimdSynetSoftmax32f", softmax_32f);
    replay("SimdSynetSoftmax16b", softmax_16b);
    replay("SimdSynetNormalizeLayerForwardV2", normalize_32f);
    replay("SimdSynetNormalizeLayerForward16bV2", normalize_16b);
    replay("SimdCosineDistance32f", cosine);
    masked_logits();
    zero_vector();
    refusal();
}
