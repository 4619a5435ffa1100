/* Loops that repeat one of ML.NET's vector routines. The routine arrives as a function pointer, so
 * that every contender runs the same machine code around its own. */

#include <stddef.h>

/* Mirrored by `Job` in routines.py. Each routine takes the operands that it needs. */
typedef struct {
    float factors[2]; /* Calls take these in turn, so that one undoes the other. */
    float constant;   /* An addend, a mean or a threshold. */
    int count;        /* The elements of a dense routine, or the indices of a sparse one. */
    int rows, columns, stride;
    const int *idx;
    const float *mat, *x, *y;
    float *dst, *w, *result;
} Job;

typedef void Routine(void);
typedef const float *In;
typedef float *Out;
typedef const int *Indices;

#define LOOP(name, statement)                                            \
    void repeat_##name(const Job *job, Routine *routine, size_t calls) { \
        for (size_t call = 0; call < calls; call++) statement;           \
    }
#define UPDATE(name, types, ...) LOOP(name, ((void(*) types)routine)(__VA_ARGS__))
#define REDUCE(name, types, ...) LOOP(name, *job->result = ((float(*) types)routine)(__VA_ARGS__))
#define FACTOR job->factors[call % 2]

UPDATE(AddScalarU, (float, Out, int), FACTOR, job->dst, job->count)
UPDATE(Scale, (float, Out, int), FACTOR, job->dst, job->count)
UPDATE(ScaleSrcU, (float, In, Out, int), FACTOR, job->x, job->dst, job->count)
UPDATE(ScaleAddU, (float, float, Out, int), FACTOR, job->constant, job->dst, job->count)
UPDATE(AddScaleU, (float, In, Out, int), FACTOR, job->x, job->dst, job->count)
UPDATE(AddScaleCopyU, (float, In, In, Out, int), FACTOR, job->x, job->y, job->dst, job->count)
UPDATE(AddU, (In, Out, int), job->x, job->dst, job->count)
UPDATE(MulElementWiseU, (In, In, Out, int), job->x, job->y, job->dst, job->count)
UPDATE(SdcaL1UpdateU, (float, In, float, Out, Out, int), FACTOR, job->x, job->constant, job->dst,
       job->w, job->count)

REDUCE(Sum, (In, int), job->x, job->count)
REDUCE(SumSqU, (In, int), job->x, job->count)
REDUCE(SumSqDiffU, (float, In, int), job->constant, job->x, job->count)
REDUCE(SumAbsU, (In, int), job->x, job->count)
REDUCE(SumAbsDiffU, (float, In, int), job->constant, job->x, job->count)
REDUCE(MaxAbsU, (In, int), job->x, job->count)
REDUCE(MaxAbsDiffU, (float, In, int), job->constant, job->x, job->count)
REDUCE(DotU, (In, In, int), job->x, job->y, job->count)
REDUCE(Dist2, (In, In, int), job->x, job->y, job->count)

UPDATE(AddScaleSU, (float, In, Indices, Out, int), FACTOR, job->x, job->idx, job->dst, job->count)
UPDATE(AddSU, (In, Indices, Out, int), job->x, job->idx, job->dst, job->count)
REDUCE(DotSU, (In, In, Indices, int), job->y, job->x, job->idx, job->count)
UPDATE(SdcaL1UpdateSU, (float, In, Indices, float, Out, Out, int), FACTOR, job->x, job->idx,
       job->constant, job->dst, job->w, job->count)
UPDATE(ZeroItemsU, (Out, int, Indices, int), job->dst, job->rows * job->stride, job->idx,
       job->count)
UPDATE(ZeroMatrixItemsCore, (Out, int, int, int, Indices, int), job->dst, job->rows * job->stride,
       job->columns, job->stride, job->idx, job->count)

UPDATE(MatMul, (In, In, Out, int, int), job->mat, job->x, job->dst, job->rows, job->columns)
UPDATE(MatMulTran, (In, In, Out, int, int), job->mat, job->x, job->dst, job->rows, job->columns)
UPDATE(MatMulP, (In, Indices, In, int, int, int, Out, int, int), job->mat, job->idx, job->x, 0, 0,
       job->count, job->dst, job->rows, job->columns)
