/* Loops that repeat one call on tensors, through a function pointer. Each takes that pointer and
 * the number of calls, and then the arguments of the entry point that it is named for. */

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef const void *Tensor;

#define LOOP(name, arguments, ...)                                                 \
    void repeat_##name(int32_t (*entry)(__VA_ARGS__), size_t calls, __VA_ARGS__) { \
        for (size_t call = 0; call < calls; call++) entry arguments;               \
    }

LOOP(hpt_softmax, (x, y, axis), Tensor x, Tensor y, int64_t axis)
LOOP(hpt_log_softmax, (x, y, axis), Tensor x, Tensor y, int64_t axis)
LOOP(hpt_softmax_backward, (y, dy, dx, axis), Tensor y, Tensor dy, Tensor dx, int64_t axis)
LOOP(nts_Div, (a, b, c, alpha, axis), Tensor a, Tensor b, Tensor c, float alpha, int axis)
LOOP(nts_DivDim, (a, b, c, axis, alpha), Tensor a, Tensor b, Tensor c, int axis, float alpha)
LOOP(nts_Sum, (a, b, c, beta), Tensor a, Tensor b, Tensor c, float beta)
LOOP(nts_DivBackward, (a, b, dc, da, db), Tensor a, Tensor b, Tensor dc, Tensor da, Tensor db)
LOOP(nts_DivDimBackward, (a, b, dc, da, db, axis), Tensor a, Tensor b, Tensor dc, Tensor da,
     Tensor db, int axis)
LOOP(lk_attention, (q, k, v, mask, options, out), Tensor q, Tensor k, Tensor v, Tensor mask,
     const void *options, Tensor out)
LOOP(lk_rms_norm, (x, weight, epsilon, out), Tensor x, Tensor weight, float epsilon, Tensor out)
LOOP(lk_rotary, (x, cos, sin, layout, out), Tensor x, Tensor cos, Tensor sin, int32_t layout,
     Tensor out)
LOOP(lk_gated_activation, (gate, up, activation, params, out), Tensor gate, Tensor up,
     int32_t activation, const float *params, Tensor out)
LOOP(lk_linear_forward, (layer, rows, x, ldx, residual, ldr, y, ldy), const void *layer,
     size_t rows, const float *x, size_t ldx, const float *residual, size_t ldr, float *y,
     size_t ldy)

void repeat_SimdGemm32fNN(void (*entry)(size_t, size_t, size_t, const float *, const float *, size_t,
                                        const float *, size_t, const float *, float *, size_t),
                          size_t calls, size_t m, size_t n, size_t k, const float *alpha,
                          const float *a, size_t lda, const float *b, size_t ldb,
                          const float *beta, float *c, size_t ldc) {
    for (size_t call = 0; call < calls; call++) entry(m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void repeat_SimdSynetSoftmax32f(void (*entry)(const float *, size_t, size_t, size_t, float *),
                                size_t calls, const float *x, size_t outer, size_t count,
                                size_t inner, float *y) {
    for (size_t call = 0; call < calls; call++) entry(x, outer, count, inner, y);
}

/* The limit of such calls. The pointer is volatile, so that every copy is made. */
void repeat_memcpy(size_t calls, void *to, const void *from, size_t size) {
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    for (size_t call = 0; call < calls; call++) copy(to, from, size);
}
