/* Stands for the real Simd Library. */

#include <lanekit/simd.h>

const char *SimdVersion(void) {
    return "mock";
}

void SimdSynetSoftmax32f(const float *src, size_t outer, size_t count, size_t inner, float *dst) {
    dst[0] = src[0] + outer + count + inner;
}

void SimdSetThreadNumber(size_t threadNumber) {
    (void)threadNumber;
}
