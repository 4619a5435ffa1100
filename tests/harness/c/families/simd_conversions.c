/* simd.h: conversions between f32 and the two 16-bit floats. */

#include <math.h>

#include <lanekit/simd.h>

#include "harness.h"

/* Two ties, a signed zero, an overflow, and a NaN whose payload lies in the bits that go. */
static void bfloat16_edges(void) {
    void *src = PLACE(uint32_t, 0x3F808000, 0x3F818000, 0x80000000, 0x7F7FFFFF, 0x7F800001);
    uint16_t *narrow = blank(5, sizeof *narrow);
    float *wide = blank(5, sizeof *wide);
    CALL(SimdFloat32ToBFloat16)(src, 5, narrow);
    CHECK(HOLDS(uint16_t, narrow, 0x3F80, 0x3F82, 0x8000, 0x7F80));
    CALL(SimdBFloat16ToFloat32)(narrow, 5, wide);
    CHECK(HOLDS(float, wide, 1, 1.015625f, -0.0f, INFINITY) && isnan(wide[4]));
}

/* An array shorter than a vector is rounded like any other. */
static void float16_edges(void) {
    uint16_t *narrow = blank(6, sizeof *narrow);
    float *wide = blank(6, sizeof *wide);
    CALL(SimdFloat32ToFloat16)(PLACE(float, 1.0009f, 65510, 65520, -0.0f, 6e-8f, NAN), 6, narrow);
    CHECK(HOLDS(uint16_t, narrow, 0x3C01, 0x7BFF, 0x7C00, 0x8000, 0x0001));
    CALL(SimdFloat16ToFloat32)(narrow, 6, wide);
    CHECK(HOLDS(float, wide, 1 + 0x1p-10f, 65504, INFINITY, -0.0f, 0x1p-24f) && isnan(wide[5]));
}

void test_simd_conversions(void) {
    bfloat16_edges();
    float16_edges();
}
