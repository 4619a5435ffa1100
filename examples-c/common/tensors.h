/* How the transformers lay out their activations, and describe them to lanekit. */

#ifndef TENSORS_H
#define TENSORS_H

#include <lanekit/lanekit.h>

enum { CACHE_LINE = 64 };

/*
 * The floats from one row of a wide matrix to the next. The usual widths are multiples of a large
 * power of two, which would crowd a column into a few sets of the cache. One more line spreads it
 * over all.
 */
static inline size_t padded(size_t columns)
{
    return columns + CACHE_LINE / sizeof(float);
}

/*
 * Each macro gives a pointer to an `LkTensor`, which lasts until the end of the enclosing block.
 * Strides count elements.
 */

#define LIST(...) ((int64_t[]){__VA_ARGS__})

/* Floats of 16 or 32 bits. */
#define TENSOR(data, bits, axes, shape, strides) \
    (&(LkTensor){data, {LK_DEVICE_CPU, 0}, axes, {LK_DTYPE_FLOAT, bits, 1}, shape, strides, 0})

#define MATRIX(data, rows, columns, stride) \
    TENSOR(data, 32, 2, LIST(rows, columns), LIST(stride, 1))

/* A matrix with a row per token, as (heads, tokens, size): a head is a band of `size` columns. */
#define HEADS(data, heads, tokens, size, stride) \
    TENSOR(data, 32, 3, LIST(heads, tokens, size), LIST(size, stride, 1))

#endif
