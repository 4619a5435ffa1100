/* simd.h: the layers around the products. */

#include <lanekit/simd.h>

#include "probe.h"

enum { LONG = 400000 };

#define CONVERSION(name, from, to) \
    EXPORT(name, HOT) { \
        size_t n = extent(0, LONG); \
        VOID(array("src", IN, from, n), size("size", n), array("dst", OUT, to, n)); \
    }

CONVERSION(SimdFloat32ToBFloat16, F32, BF16)
CONVERSION(SimdBFloat16ToFloat32, BF16, F32)
CONVERSION(SimdFloat32ToFloat16, F32, F16)
CONVERSION(SimdFloat16ToFloat32, F16, F32)
CONVERSION(SimdSynetGelu32f, F32, F32)

#define ACTIVATION(name, ...) \
    EXPORT(name, HOT) { \
        size_t n = extent(0, LONG); \
        VOID(input("src", n), size("size", n), __VA_ARGS__, output("dst", n)); \
    }

ACTIVATION(SimdSynetRelu32f, input("slope", 1))
ACTIVATION(SimdSynetElu32f, input("alpha", 1))
ACTIVATION(SimdSynetMish32f, input("threshold", 1))
ACTIVATION(SimdSynetSwish32f, input("slope", 1))
ACTIVATION(SimdSynetSigmoid32f, input("slope", 1))
ACTIVATION(SimdSynetTanh32f, input("slope", 1))
ACTIVATION(SimdSynetHswish32f, input("shift", 1), input("scale", 1))
ACTIVATION(SimdSynetHardSigmoid32f, input("scale", 1), input("shift", 1))
ACTIVATION(SimdSynetRestrictRange32f, input("lower", 1), input("upper", 1))
ACTIVATION(SimdSynetSoftplus32f, input("beta", 1), input("threshold", 1))

#define SOFTMAX(name, type) \
    EXPORT(name, HOT) { \
        size_t outer = extent(0, 2000), len = extent(0, 2000), inner = extent(0, 2000); \
        size_t n = outer * len * inner; \
        VOID(array("src", IN, type, n), size("outer", outer), size("count", len), \
             size("inner", inner), array("dst", OUT, type, n)); \
    }

SOFTMAX(SimdSynetSoftmaxLayerForward, F32)
SOFTMAX(SimdSynetSoftmax32f, F32)
SOFTMAX(SimdSynetSoftmax16b, BF16)

#define NORMALIZE(name, type) \
    EXPORT(name, HOT) { \
        size_t channels = extent(0, 20000), spatial = extent(0, 20000); \
        size_t n = 2 * channels * spatial; \
        int format = choice(2); \
        VOID(array("src", IN, type, n), size("batch", 2), size("channels", channels), \
             size("spatial", spatial), input("scale", channels), input("shift", channels), \
             ONE("eps", IN, float, 1e-5f), known("format", format), nowhere(), \
             array("dst", OUT, type, n)); \
    }

NORMALIZE(SimdSynetNormalizeLayerForwardV2, F32)
NORMALIZE(SimdSynetNormalizeLayerForward16bV2, BF16)

EXPORT(SimdCosineDistance32f, HOT) {
    size_t n = extent(0, LONG);
    VOID(input("a", n), input("b", n), size("size", n), output("distance", 1));
}

EXPORT(SimdSynetPreluLayerForward, HOT) {
    size_t channels = extent(0, 40000), spatial = extent(0, 40000), n = channels * spatial;
    int format = choice(2);
    VOID(input("src", n), input("slope", channels), size("channels", channels),
         size("spatial", spatial), output("dst", n), known("format", format));
}

EXPORT(SimdSynetAddBias, HOT) {
    size_t channels = extent(0, 40000), spatial = extent(0, 40000);
    int format = choice(2);
    VOID(input("bias", channels), size("channels", channels), size("spatial", spatial),
         updated("dst", channels * spatial), known("format", format));
}

/* Three arrays, in turn. */
static const float *const *sources(size_t len, size_t n) {
    const float *arrays[] = {input("src[0]", n), input("src[1]", n), input("src[2]", n)};
    const float **list = ROOM(const float *, len);
    for (size_t i = 0; i < len; i++) {
        list[i] = arrays[i % 3];
    }
    return COPY("src", IN, list, len);
}

EXPORT(SimdSynetEltwiseLayerForward, HOT) {
    size_t len = extent(2, 20000), n = extent(0, 100000);
    int type = choice(4);
    VOID(sources(len, n), type == SimdSynetEltwiseOperationSum ? input("weight", len) : nowhere(),
         spoil("count") ? 1 : size("count", len), size("size", n), known("type", type),
         output("dst", n));
}
