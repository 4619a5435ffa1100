/* simd.h: the matrix products and their contexts. */

#include <lanekit/simd.h>

#include "probe.h"

enum { LONG = 40000, PRELU = SimdConvolutionActivationPrelu };

typedef struct {
    size_t m, n, k;
} Sizes;

static Sizes any_sizes(size_t least) {
    size_t m = extent(least, LONG), n = extent(least, LONG), k = extent(least, LONG);
    return (Sizes){m, n, k};
}

#define M_N_K(s) size("M", s.m), size("N", s.n), size("K", s.k)

/* With a `beta` of 0, C is not read. The generated probes take other factors. */
static void gemm(__typeof__(SimdGemm32fNN) *function, bool transposed) {
    Sizes s = any_sizes(0);
    size_t rows = transposed ? s.n : s.k, cols = transposed ? s.k : s.n;
    bool gaps = choice(2);
    size_t lda = gaps ? padded(s.k, s.m) : s.k, ldb = gaps ? padded(cols, rows) : cols;
    size_t ldc = gaps ? padded(s.n, s.m) : s.n;
    VOID(M_N_K(s), input("alpha", 1), matrix("A", IN, s.m, s.k, lda), size("lda", lda),
         matrix("B", IN, rows, cols, ldb), size("ldb", ldb), ONE("beta", IN, float, 0),
         matrix("C", OUT, s.m, s.n, ldc), size("ldc", ldc));
}

EXPORT(SimdGemm32fNN, HOT) { gemm(function, false); }
EXPORT(SimdGemm32fNT, HOT) { gemm(function, true); }

EXPORT(SimdSynetInnerProduct8i, HOT) {
    Sizes s = any_sizes(0);
    int flags = choice(2) * SimdSynetCompatibility8iOverflow;
    VOID(M_N_K(s), array("src", IN, BYTE, s.m * s.k), array("weight", IN, BYTE, s.n * s.k),
         array("dst", OUT, F32, s.m * s.n), flags);
}

/* Contexts in f32. */

static int activation(void) {
    return known("activation", any("activation", 2) ? PRELU : SimdConvolutionActivationIdentity);
}

static const float *params(size_t n) {
    return any("activation", 2) ? input("params", n) : nowhere();
}

static void *new_32f(Sizes s, SimdBool transposed, SimdBool constant) {
    return SimdSynetInnerProduct32fInitV7(s.m, s.n, s.k, transposed, constant, SimdTrue,
                                          activation());
}

static void *with_params_32f(void *context, Sizes s) {
    SimdSynetInnerProduct32fSetParams(context, input("weight", s.k * s.n), NULL, input("bias", s.n),
                                      input("params", s.n));
    return context;
}

static void use_and_release_32f(void *context, Sizes s) {
    SimdSynetInnerProduct32fForward(context, input("src", s.m * s.k), output("dst", s.m * s.n));
    SimdRelease(context);
}

EXPORT(SimdSynetInnerProduct32fInit, PLAIN) {
    Sizes s = any_sizes(1);
    void *context;
    POINTER(context, size("batch", s.m), size("input", s.k),
            spoil("output") ? 0 : size("output", s.n), SimdFalse, activation());
    use_and_release_32f(with_params_32f(context, s), s);
}

EXPORT(SimdSynetInnerProduct32fInitV7, PLAIN) {
    Sizes s = any_sizes(1);
    void *context;
    POINTER(context, M_N_K(s), SimdTrue, SimdTrue, SimdTrue, activation());
    use_and_release_32f(with_params_32f(context, s), s);
}

EXPORT(SimdSynetInnerProduct32fSetParams, PLAIN) {
    size_t n = extent(1, LONG), k = extent(1, LONG);
    Sizes s = {1, n, k};
    void *context = new_32f(s, choice(2), SimdTrue);
    VOID(handle("context", context), input("weight", k * n),
         array("internal", OUT | OPTIONAL, F32, 1), array("bias", IN | OPTIONAL, F32, n),
         params(n));
    use_and_release_32f(context, s);
}

EXPORT(SimdSynetInnerProduct32fForward, HOT) {
    Sizes s = any_sizes(1);
    void *context = with_params_32f(new_32f(s, SimdFalse, SimdTrue), s);
    void *unready = new_32f((Sizes){1, 1, 1}, SimdFalse, SimdTrue);
    VOID(ready("context", context, unready), input("src", s.m * s.k), output("dst", s.m * s.n));
    SimdRelease(context);
    SimdRelease(unready);
}

EXPORT(SimdSynetInnerProduct32fForwardV7, HOT) {
    Sizes s = any_sizes(1);
    unsigned form = choice(3);
    void *context = with_params_32f(new_32f(s, form == 1, form == 2), s);
    void *unready = new_32f(s, SimdFalse, SimdFalse);
    VOID(ready("context", context, unready), input("A", s.m * s.k),
         form == 2 ? nowhere() : input("B", s.k * s.n), nowhere(), output("C", s.m * s.n));
    SimdRelease(context);
    SimdRelease(unready);
}

/* Contexts in bfloat16. */

static int data_type(const char *name, Type type) {
    return spoil_with(LK_UNSUPPORTED, name) ? 99
           : type == BF16                   ? SimdTensorData16b
                                            : SimdTensorData32f;
}

#define ALL_F32 data_type("typeA", F32), data_type("typeB", F32), data_type("typeC", F32)

static void *new_16b(Sizes s, SimdBool transposed, SimdBool constant, int activation) {
    return SimdSynetInnerProduct16bInitV7(M_N_K(s), ALL_F32, transposed, constant, SimdTrue,
                                          activation);
}

static void *with_params_16b(void *context, Sizes s) {
    SimdSynetInnerProduct16bSetParamsV7(context, input("weight", s.k * s.n), input("bias", s.n),
                                        input("params", s.n));
    return context;
}

static void use_and_release_16b(void *context, Sizes s) {
    SimdSynetInnerProduct16bForward(context, array("A", IN, F32, s.m * s.k), NULL, NULL,
                                    array("C", OUT, F32, s.m * s.n));
    SimdRelease(context);
}

EXPORT(SimdSynetInnerProduct16bInit, PLAIN) {
    Sizes s = any_sizes(1);
    void *context;
    POINTER(context, M_N_K(s), ALL_F32, SimdFalse, SimdTrue, SimdTrue);
    use_and_release_16b(with_params_16b(context, s), s);
}

EXPORT(SimdSynetInnerProduct16bInitV7, PLAIN) {
    Sizes s = any_sizes(1);
    void *context;
    POINTER(context, M_N_K(s), ALL_F32, SimdTrue, SimdTrue, SimdTrue, activation());
    use_and_release_16b(with_params_16b(context, s), s);
}

#define SET_PARAMS_16B(name, activation, ...) \
    EXPORT(name, PLAIN) { \
        size_t n = extent(1, LONG), k = extent(1, LONG); \
        Sizes s = {1, n, k}; \
        void *context = new_16b(s, choice(2), SimdTrue, activation); \
        VOID(handle("context", context), input("weight", k * n), \
             array("bias", IN | OPTIONAL, F32, n) __VA_OPT__(,) __VA_ARGS__); \
        use_and_release_16b(context, s); \
    }

SET_PARAMS_16B(SimdSynetInnerProduct16bSetParams, SimdConvolutionActivationIdentity)
SET_PARAMS_16B(SimdSynetInnerProduct16bSetParamsV7, PRELU, input("params", n))

EXPORT(SimdSynetInnerProduct16bForward, HOT) {
    Sizes s = any_sizes(1);
    unsigned form = choice(3);
    Type a = any("A", 2) ? BF16 : F32, b = any("B", 2) ? BF16 : F32, c = choice(2) ? BF16 : F32;
    void *context = SimdSynetInnerProduct16bInitV7(
        M_N_K(s), data_type("typeA", a), data_type("typeB", b), data_type("typeC", c), form == 1,
        form == 2, SimdTrue, activation());
    with_params_16b(context, s);
    void *unready = new_16b(s, SimdFalse, SimdFalse, PRELU);
    VOID(ready("context", context, unready), array("A", IN, a, s.m * s.k),
         form == 2 ? nowhere() : array("B", IN, b, s.k * s.n), nowhere(),
         array("C", OUT, c, s.m * s.n));
    SimdRelease(context);
    SimdRelease(unready);
}

/* Each query refuses a context of the other kind. */

typedef struct {
    void *f32, *bf16;
} Contexts;

static Contexts both_kinds(void) {
    Sizes s = {2, 3, 5};
    return (Contexts){new_32f(s, SimdFalse, SimdTrue), new_16b(s, SimdFalse, SimdTrue, PRELU)};
}

static void release_both(Contexts c) {
    SimdRelease(c.f32);
    SimdRelease(c.bf16);
}

static void buffer_size(size_t (*function)(const void *), Type type) {
    Contexts c = both_kinds();
    NUMBER(0, type == F32 ? ready("context", c.f32, c.bf16) : ready("context", c.bf16, c.f32));
    release_both(c);
}

EXPORT(SimdSynetInnerProduct32fInternalBufferSize, HOT) { buffer_size(function, F32); }
EXPORT(SimdSynetInnerProduct32fExternalBufferSize, HOT) { buffer_size(function, F32); }
EXPORT(SimdSynetInnerProduct16bInternalBufferSize, HOT) { buffer_size(function, BF16); }
EXPORT(SimdSynetInnerProduct16bExternalBufferSize, HOT) { buffer_size(function, BF16); }

EXPORT(SimdSynetInnerProduct16bInfo, HOT) {
    Contexts c = both_kinds();
    const char *result;
    POINTER(result, ready("context", c.bf16, c.f32));
    release_both(c);
}

EXPORT(SimdRelease, PLAIN) {
    void *context = choice(2) ? new_32f((Sizes){2, 3, 5}, SimdFalse, SimdTrue) : NULL;
    VOID(context);
}
