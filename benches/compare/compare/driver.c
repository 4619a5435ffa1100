/* The loops that Python is too slow to drive. Kernels arrive as function pointers, so that every
 * contender runs the same machine code around its own. */

#include <math.h>
#include <stddef.h>
#include <stdint.h>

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

/* Mirrored by `Job` in families/ffm.py. */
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

/* Mirrored by `Job` in families/word2vec.py. */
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
