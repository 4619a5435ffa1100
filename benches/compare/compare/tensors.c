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
