/* simd.h: the element-wise layers of several arrays. */

#include <lanekit/simd.h>

#include "harness.h"

static void eltwise(const Case *c) {
    size_t count = integer(c, "count"), size = integer(c, "size");
    const float *rows = array(c, "src"), **sources = blank(count, sizeof *sources);
    for (size_t i = 0; i < count; i++) {
        sources[i] = rows + i * size;
    }
    CALL(SimdSynetEltwiseLayerForward)(sources, array(c, "weight"), count, size, integer(c, "type"),
                                       array(c, "dst"));
}

static void eltwise_into_second_source(void) {
    float *second = PLACE(float, 10, 20);
    const float *sources[] = {PLACE(float, 1, 2), second, PLACE(float, 100, 200)};
    CALL(SimdSynetEltwiseLayerForward)(sources, PLACE(float, 1, 2, 3), 3, 2,
                                       SimdSynetEltwiseOperationSum, second);
    CHECK(HOLDS(float, second, 321, 642));
}

static void refusal(void) {
    const float *one = PLACE(float, 1), *sources[] = {one, one};
    float *y = PLACE(float, 5);
    CALL(SimdSynetAddBias)(one, 1, 1, y, SimdTensorFormatUnknown);
    check_refused(LK_INVALID_ARGUMENT, "`format`");
    CALL(SimdSynetEltwiseLayerForward)(sources, NULL, 2, 1, SimdSynetEltwiseOperationMin + 1, y);
    check_refused(LK_INVALID_ARGUMENT, "`type`");
    CHECK(*y == 5);
}

void test_simd_layers(void) {
    replay("SimdSynetEltwiseLayerForward", eltwise);
    eltwise_into_second_source();
    refusal();
}
