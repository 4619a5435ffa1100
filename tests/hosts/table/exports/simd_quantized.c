/* simd.h: the quantized inner product. */

#include <lanekit/simd.h>

#include "probe.h"

enum { LONG = 40000 };

typedef struct {
    size_t m, n, k;
} Sizes;

static Sizes any_sizes(void) {
    size_t m = extent(1, LONG), n = extent(1, LONG), k = extent(1, LONG);
    return (Sizes){m, n, k};
}

static int unless_spoilt(const char *name, int value, int unsupported) {
    return spoil_with(LK_UNSUPPORTED, name) ? unsupported : value;
}

#define INIT_ARGUMENTS(s, transposed) \
    size("M", s.m), size("N", s.n), size("K", s.k), \
        unless_spoilt("typeA", SimdTensorData8u, SimdTensorData32f), \
        unless_spoilt("typeB", SimdTensorData8i, SimdTensorData32f), \
        unless_spoilt("typeC", SimdTensorData8u, SimdTensorData32f), transposed, \
        unless_spoilt("constB", SimdTrue, SimdFalse), SimdTrue

/* The scale of C keeps most results from saturating. */
#define PARAMS(s, nullable) \
    array("aScale", IN | nullable, F32, 1), array("aZero", IN | nullable, BYTE, 1), \
        array("b", IN, BYTE, s.n * s.k), input("bScale", s.n), \
        COPY("bias", IN | nullable, biases, s.n), ONE("cScale", IN | nullable, float, 100), \
        array("cZero", IN | nullable, BYTE, 1)

static const int32_t biases[LONG] = {1000, -2000, 3000};

static void *new_context(Sizes s, SimdBool transposed) {
    return SimdSynetQuantizedInnerProductInit(INIT_ARGUMENTS(s, transposed));
}

static void *with_params(void *context, Sizes s) {
    SimdSynetQuantizedInnerProductSetParams(context, PARAMS(s, NULLABLE));
    return context;
}

#define OPERANDS(s) \
    array("A", IN, BYTE, s.m * s.k), nowhere(), nowhere(), array("C", OUT, BYTE, s.m * s.n)

static void use_and_release(void *context, Sizes s) {
    SimdSynetQuantizedInnerProductForward(context, OPERANDS(s));
    SimdRelease(context);
}

EXPORT(SimdSynetQuantizedInnerProductInit, PLAIN) {
    Sizes s = any_sizes();
    void *context;
    POINTER(context, INIT_ARGUMENTS(s, SimdFalse));
    use_and_release(with_params(context, s), s);
}

EXPORT(SimdSynetQuantizedInnerProductSetParams, HOT) {
    size_t n = extent(1, LONG), k = extent(1, LONG);
    Sizes s = {1, n, k};
    void *context = new_context(s, choice(2));
    VOID(handle("context", context), PARAMS(s, OPTIONAL));
    use_and_release(context, s);
}

EXPORT(SimdSynetQuantizedInnerProductForward, HOT) {
    Sizes s = any_sizes();
    void *context = with_params(new_context(s, SimdTrue), s);
    void *unready = new_context((Sizes){1, 1, 1}, SimdTrue);
    VOID(ready("context", context, unready), OPERANDS(s));
    SimdRelease(context);
    SimdRelease(unready);
}

/* Each query refuses a context of another kind. */
#define QUERY(name, CALL, neutral_or_result) \
    EXPORT(name, HOT) { \
        void *context = new_context((Sizes){2, 3, 5}, SimdTrue); \
        void *other = \
            SimdSynetInnerProduct32fInit(2, 3, 5, SimdTrue, SimdConvolutionActivationIdentity); \
        CALL(neutral_or_result, ready("context", context, other)); \
        SimdRelease(context); \
        SimdRelease(other); \
    }

QUERY(SimdSynetQuantizedInnerProductInternalBufferSize, NUMBER, 0)
QUERY(SimdSynetQuantizedInnerProductExternalBufferSize, NUMBER, 0)
QUERY(SimdSynetQuantizedInnerProductInfo, POINTER, (const char *){NULL})
