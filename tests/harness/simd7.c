/*
 * A program for Simd 7, changed only in the header that it includes. It exits with the number of
 * the first part that goes wrong, or with 0. With SIMD7_ABI it is not changed at all, and needs the
 * library of `make simd7`.
 */

#ifdef SIMD7_ABI
#include "../simd7/declarations.h"
#else
#include <lanekit/simd7.h>
#endif

/* All differ, so that v6's order of arguments cannot give the same result. */
enum { M = 2, N = 3, K = 4 };

static const float A[M * K] = {1, 2, 3, 4, -1, 0, 1, -2};
static const float WEIGHT[N * K] = {1, 0, 0, 1, 0, 2, -1, 0, 1, 1, 1, 1};
static const float BIAS[N] = {1, -3, 4};
static const float SLOPE = 0.5f;

/* LeakyRelu(A WEIGHT' + BIAS). These numbers and the ones above are exact in bfloat16. */
static const float PRODUCT[M * N] = {6, -1, 14, -1, -2, 2};

static int is_close(const float *got, const float *want, size_t size, float tolerance) {
    for (size_t i = 0; i < size; i++) {
        if (!(got[i] >= want[i] - tolerance && got[i] <= want[i] + tolerance)) {
            return 0;
        }
    }
    return 1;
}

static int inner_product_32f(SimdBool constB) {
    void *context = SimdSynetInnerProduct32fInit(M, N, K, SimdTrue, constB, SimdTrue,
                                                 SimdConvolutionActivationLeakyRelu);
    SimdSynetInnerProduct32fSetParams(context, constB ? WEIGHT : NULL, NULL, BIAS, &SLOPE);
    size_t floats = SimdSynetInnerProduct32fExternalBufferSize(context);
    float *buf = SimdAllocate(floats * sizeof *buf, SimdAlignment());
    float C[M * N] = {0};
    SimdSynetInnerProduct32fForward(context, A, constB ? NULL : WEIGHT, buf, C);
    SimdFree(buf);
    SimdRelease(context);
    return is_close(C, PRODUCT, M * N, 0);
}

static int inner_product_16b(void) {
    void *context = SimdSynetInnerProduct16bInit(M, N, K, SimdTensorData16b, SimdTensorData32f,
                                                 SimdTensorData16b, SimdTrue, SimdTrue, SimdTrue,
                                                 SimdConvolutionActivationLeakyRelu);
    SimdSynetInnerProduct16bSetParams(context, WEIGHT, BIAS, &SLOPE);
    uint16_t src[M * K], dst[M * N] = {0};
    float C[M * N];
    SimdFloat32ToBFloat16(A, M * K, src);
    SimdSynetInnerProduct16bForward(context, (const uint8_t *)src, NULL, NULL, (uint8_t *)dst);
    SimdBFloat16ToFloat32(dst, M * N, C);
    SimdRelease(context);
    return is_close(C, PRODUCT, M * N, 0);
}

static int softmax(void) {
    const float ln_3 = 1.09861229f, want[] = {0.25f, 0.75f, 0.5f, 0.5f};
    float x[] = {0, ln_3, 5, 5};
    SimdSynetSoftmax32f(x, 2, 2, 1, x);
    return is_close(x, want, 4, 2e-5f);
}

/* The items that v7 adds read 0. lanekit's header numbers them after v6's last. */
static int cpu_info(void) {
#ifdef SIMD7_ABI
    return SimdCpuInfo(SimdCpuInfoSve) == 0;
#else
    const SimdCpuInfoType added[] = {SimdCpuInfoSve, SimdCpuInfoSveSize, SimdCpuInfoSve2,
                                     SimdCpuInfoHvx};
    for (int i = 0; i < 4; i++) {
        if (added[i] != 14 + i || SimdCpuInfo(added[i]) != 0) {
            return 0;
        }
    }
    return SimdCpuInfoCurrentFrequency == 13;
#endif
}

int main(void) {
    return !inner_product_32f(SimdTrue)    ? 1
           : !inner_product_32f(SimdFalse) ? 2
           : !inner_product_16b()          ? 3
           : !softmax()                    ? 4
           : !cpu_info()                   ? 5
                                           : 0;
}
