/* simd.h: the layer that takes a list of arrays. */

#include <lanekit/simd.h>

#include "probe.h"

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
