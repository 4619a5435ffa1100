/*
 * What a binary that was built against Simd 7.1.162 takes these names to mean. It stands in for
 * that library's header, and so includes none of lanekit's.
 */

#include <stddef.h>
#include <stdint.h>

typedef enum { SimdFalse = 0, SimdTrue = 1 } SimdBool;
typedef enum { SimdTensorData32f = 0, SimdTensorData16b = 7 } SimdTensorDataType;
typedef enum { SimdConvolutionActivationLeakyRelu = 2 } SimdConvolutionActivationType;
typedef enum {
    SimdCpuInfoThreads = 2,
    SimdCpuInfoSve = 13,
    SimdCpuInfoSveSize = 14,
    SimdCpuInfoHvx = 15,
    SimdCpuInfoCurrentFrequency = 16
} SimdCpuInfoType;

const char *SimdVersion(void);
uint64_t SimdCpuInfo(SimdCpuInfoType type);
size_t SimdAlignment(void);
void *SimdAllocate(size_t size, size_t align);
void SimdFree(void *ptr);
void SimdRelease(void *context);

void *SimdSynetInnerProduct32fInit(size_t M, size_t N, size_t K, SimdBool transB, SimdBool constB,
                                   SimdBool bias, SimdConvolutionActivationType activation);
void SimdSynetInnerProduct32fSetParams(void *context, const float *weight, SimdBool *internal,
                                       const float *bias, const float *params);
size_t SimdSynetInnerProduct32fExternalBufferSize(const void *context);
void SimdSynetInnerProduct32fForward(void *context, const float *A, const float *B, float *buf,
                                     float *C);

void *SimdSynetInnerProduct16bInit(size_t M, size_t N, size_t K, SimdTensorDataType typeA,
                                   SimdTensorDataType typeB, SimdTensorDataType typeC,
                                   SimdBool transB, SimdBool constB, SimdBool bias,
                                   SimdConvolutionActivationType activation);
void SimdSynetInnerProduct16bSetParams(void *context, const float *weight, const float *bias,
                                       const float *params);
void SimdSynetInnerProduct16bForward(void *context, const uint8_t *A, const uint8_t *B,
                                     uint8_t *buf, uint8_t *C);

void SimdFloat32ToBFloat16(const float *src, size_t size, uint16_t *dst);
void SimdBFloat16ToFloat32(const uint16_t *src, size_t size, float *dst);
void SimdSynetSoftmax32f(const float *src, size_t outer, size_t count, size_t inner, float *dst);

/* lanekit's own, by which a test sees a refusal. */
int32_t lk_take_status(void);
const char *lk_last_error(void);
