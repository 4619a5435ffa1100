/* The loops that Python is too slow to drive. Kernels arrive as function pointers, so that every
 * contender runs the same machine code around its own. */

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Stands in for an entry point, to measure what the call from Python costs. */
int do_nothing(void) { return 0; }

/* The arithmetic peak */

#if defined(__AVX512F__)
enum { LANES = 16, CHAINS = 24 };
#elif defined(__AVX__)
enum { LANES = 8, CHAINS = 12 };
#elif defined(__aarch64__)
enum { LANES = 4, CHAINS = 24 };
#else
enum { LANES = 4, CHAINS = 12 };
#endif

typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));

/* Runs enough independent multiply-add chains to fill the pipelines, all in registers. Returns the
 * number of floating-point operations. */
double fma_loop(size_t rounds) {
    /* The volatile accesses hide the values from the compiler and keep the result alive. */
    volatile Vector opaque = (Vector){0} + 1e-3f;
    const Vector factor = opaque;
    Vector chains[CHAINS];
#pragma GCC unroll 24
    for (int i = 0; i < CHAINS; i++) chains[i] = opaque;
    for (size_t round = 0; round < rounds; round++) {
#pragma GCC unroll 24
        for (int i = 0; i < CHAINS; i++) chains[i] = chains[i] * factor + factor;
    }
#pragma GCC unroll 24
    for (int i = 0; i < CHAINS; i++) opaque = chains[i];
    return 2.0 * LANES * CHAINS * (double)rounds;
}

/* A dense layer from CBLAS with 64-bit sizes. Calling numpy costs more than a narrow layer does. */

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111, TRANSPOSE = 112 };

typedef float Sdot(int64_t n, const float *x, int64_t incx, const float *y, int64_t incy);
typedef void Sgemv(int order, int trans, int64_t m, int64_t n, float alpha, const float *a,
                   int64_t lda, const float *x, int64_t incx, float beta, float *y, int64_t incy);
typedef void Sgemm(int order, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k,
                   float alpha, const float *a, int64_t lda, const float *b, int64_t ldb,
                   float beta, float *c, int64_t ldc);

/* Mirrored by `BlasJob` in layers/peers.py. */
typedef struct {
    Sdot *sdot;
    Sgemv *sgemv;
    Sgemm *sgemm;
    int64_t m, n, k;
    int64_t ldx, ldw, ldy; /* The floats from one stored row to the next. */
    int transposed;        /* The weights are n x k, not k x n. */
    float alpha, beta;
    const float *x, *weights, *bias;
    float *y;
} BlasJob;

/* y = alpha x weights + beta y, with the routine made for the shape. If there is a bias, y starts
 * as that, which saves a pass over it. */
void blas_layer(const BlasJob *job) {
    const int64_t m = job->m, n = job->n, k = job->k;
    const int64_t ldx = job->ldx, ldw = job->ldw, ldy = job->ldy;
    const float *x = job->x, *w = job->weights, alpha = job->alpha, beta = job->beta;
    float *y = job->y;
    if (job->bias && n == 1)
        for (int64_t i = 0; i < m; i++) y[i * ldy] = *job->bias;
    else if (job->bias)
        for (int64_t i = 0; i < m; i++) memcpy(y + i * ldy, job->bias, (size_t)n * sizeof *y);

    const int64_t down = job->transposed ? 1 : ldw;
    if (m == 1 && n == 1)
        *y = alpha * job->sdot(k, x, 1, w, down) + (beta == 0 ? 0 : beta * *y);
    else if (n == 1)
        job->sgemv(ROW_MAJOR, NO_TRANSPOSE, m, k, alpha, x, ldx, w, down, beta, y, ldy);
    else if (m == 1 && job->transposed)
        job->sgemv(ROW_MAJOR, NO_TRANSPOSE, n, k, alpha, w, ldw, x, 1, beta, y, 1);
    else if (m == 1)
        job->sgemv(ROW_MAJOR, TRANSPOSE, k, n, alpha, w, ldw, x, 1, beta, y, 1);
    else
        job->sgemm(ROW_MAJOR, NO_TRANSPOSE, job->transposed ? TRANSPOSE : NO_TRANSPOSE, m, n, k,
                   alpha, x, ldx, w, ldw, beta, y, ldy);
}

void repeat_blas_layer(const BlasJob *job, size_t calls) {
    for (size_t call = 0; call < calls; call++) blas_layer(job);
}

/* The field-aware factorization machine, with ML.NET's default settings */

static const float FFM_LAMBDA = 1e-4f, FFM_LEARNING_RATE = 0.1f, FFM_EXAMPLE_WEIGHT = 1.0f;

typedef void FfmForward(int fields, int latent, int count, const int *field_indices,
                        const int *feature_indices, const float *values,
                        const float *linear_weights, const float *latent_weights, float *latent_sum,
                        float *response);
typedef void FfmUpdate(float lambda_linear, float lambda_latent, float learning_rate, int fields,
                       int latent, float weight, int count, const int *field_indices,
                       const int *feature_indices, const float *values, const float *latent_sum,
                       float slope, float *linear_weights, float *latent_weights,
                       float *linear_accum, float *latent_accum);

/* Mirrored by `Job` in groups/ffm.py. */
typedef struct {
    int fields, latent;
    const int *field_indices;   /* fields: the same for every example */
    const float *values;        /* fields: likewise */
    const int *feature_indices; /* examples x fields */
    const float *labels;        /* examples: 1 or -1 */
    float *responses;           /* examples */
    float *latent_sum, *linear_weights, *latent_weights, *linear_accum, *latent_accum;
} FfmJob;

/* Takes a step of logistic regression on each of `count` examples. */
void ffm_steps(const FfmJob *job, FfmForward *forward, FfmUpdate *update, size_t first,
               size_t count) {
    for (size_t i = first; i < first + count; i++) {
        const int *features = job->feature_indices + i * (size_t)job->fields;
        forward(job->fields, job->latent, job->fields, job->field_indices, features, job->values,
                job->linear_weights, job->latent_weights, job->latent_sum, &job->responses[i]);
        const float slope = -job->labels[i] / (1.0f + expf(job->labels[i] * job->responses[i]));
        update(FFM_LAMBDA, FFM_LAMBDA, FFM_LEARNING_RATE, job->fields, job->latent,
               FFM_EXAMPLE_WEIGHT, job->fields, job->field_indices, features, job->values,
               job->latent_sum, slope, job->linear_weights, job->latent_weights, job->linear_accum,
               job->latent_accum);
    }
}

/* word2vec with negative sampling, with gensim's default settings */

static const float W2V_ALPHA = 0.025f;
enum { W2V_NEGATIVE = 5, W2V_CBOW_MEAN = 1, W2V_COMPUTE_LOSS = 0 };

typedef unsigned long long u64;
typedef u64 SkipGram(int negative, uint32_t *cum_table, u64 cum_table_len, float *syn0,
                     float *syn1neg, int size, uint32_t word, uint32_t context, float alpha,
                     float *work, u64 next_random, float *lockf, uint32_t lockf_len,
                     int compute_loss, float *loss);
typedef u64 Cbow(int negative, uint32_t *cum_table, u64 cum_table_len, int *codelens, float *neu1,
                 float *syn0, float *syn1neg, int size, const uint32_t *indexes, float alpha,
                 float *work, int i, int j, int k, int cbow_mean, u64 next_random, float *lockf,
                 uint32_t lockf_len, int compute_loss, float *loss);

/* Mirrored by `Job` in groups/word2vec.py. */
typedef struct {
    int words, size;
    int contexts;           /* Step i predicts the middle one of tokens i to i + contexts. */
    const uint32_t *tokens; /* steps + contexts */
    uint32_t *cum_table;    /* words */
    float *syn0, *syn1neg;  /* words x size */
    float *work, *neu1;     /* size */
    u64 next_random;
} Word2vecJob;

/* Takes `count` skip-gram steps. `job->contexts` is 1. */
void skip_gram_steps(Word2vecJob *job, SkipGram *step, size_t first, size_t count) {
    float lockf = 1.0f, loss = 0.0f;
    for (size_t i = first; i < first + count; i++) {
        job->next_random = step(W2V_NEGATIVE, job->cum_table, (u64)job->words, job->syn0,
                                job->syn1neg, job->size, job->tokens[i], job->tokens[i + 1],
                                W2V_ALPHA, job->work, job->next_random, &lockf, 1,
                                W2V_COMPUTE_LOSS, &loss);
    }
}

/* Takes `count` CBOW steps. */
void cbow_steps(Word2vecJob *job, Cbow *step, size_t first, size_t count) {
    float lockf = 1.0f, loss = 0.0f;
    for (size_t i = first; i < first + count; i++) {
        job->next_random = step(W2V_NEGATIVE, job->cum_table, (u64)job->words, NULL, job->neu1,
                                job->syn0, job->syn1neg, job->size, job->tokens + i, W2V_ALPHA,
                                job->work, job->contexts / 2, 0, job->contexts + 1, W2V_CBOW_MEAN,
                                job->next_random, &lockf, 1, W2V_COMPUTE_LOSS, &loss);
    }
}

/* A chain of dense layers */

typedef int32_t LinearForward(const void *layer, size_t rows, const float *x, size_t x_stride,
                              const float *residual, size_t residual_stride, float *y,
                              size_t y_stride);

/* Mirrored by `LayerCall` in layers/subjects.py. */
typedef struct {
    const void *layer;
    const float *x;
    float *y;
} LayerCall;

void forward_layers(LinearForward *forward, const LayerCall *calls, size_t count, size_t rows,
                    size_t passes) {
    for (size_t pass = 0; pass < passes; pass++)
        for (const LayerCall *call = calls; call < calls + count; call++)
            forward(call->layer, rows, call->x, 0, NULL, 0, call->y, 0);
}
