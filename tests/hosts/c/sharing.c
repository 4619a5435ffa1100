/* Sixteen threads share one context of each kind while another changes the thread count. Every
 * result has the bits of the first, and no thread sees another's refusal. */

#include <pthread.h>
#include <stdatomic.h>

#include <lanekit/attention.h>
#include <lanekit/ffm.h>
#include <lanekit/linear.h>
#include <lanekit/simd.h>
#include <lanekit/word2vec.h>

#include "host.h"

enum { THREADS = 16, ROUNDS = 10, SIDE = 256, LEN = SIDE * SIDE, ENTRIES = 8 };

static float values[LEN], labels[LEN / ENTRIES];
static uint32_t fields[LEN], features[LEN];
static size_t offsets[LEN / ENTRIES + 1];
static const LkFfmExamples examples = {LEN / ENTRIES, offsets, fields, features, values, labels};

static LkLinear *layer, *quantised;
static void *f32, *bf16;
static LkFfm *ffm;
static LkWord2Vec *words;

typedef struct {
    float layer[LEN], f32[LEN], bf16[LEN], ffm[LEN / ENTRIES];
    float quantised[LEN], attention[LEN];
    LkWord2VecNeighbour nearest[10];
    size_t found;
} Results;

static void make_contexts(void) {
    FILE *file = open_file("vectors", "w");
    for (unsigned i = 0, random = 1; i < LEN; i++, random *= 69069) {
        values[i] = (int)random / 4e9f;
        fields[i] = i % ENTRIES;
        features[i] = random >> 24;
        labels[i / ENTRIES] = random >> 31;
        offsets[i / ENTRIES + 1] = i + 1;
        if (i % ENTRIES == 0) {
            fprintf(file, "\nword%u", i);
        }
        fprintf(file, " %f", values[i]);
    }
    fclose(file);
    lk_word2vec_load("vectors", LK_WORD2VEC_HEADERLESS, &words);
    lk_linear_new(SIDE, SIDE, values, values, NULL, &layer);
    LkLinearOptions options;
    lk_linear_options_init(&options, sizeof options);
    options.storage = LK_STORE_Q4_0;
    lk_linear_new(SIDE, SIDE, values, values, &options, &quantised);
    f32 = SimdSynetInnerProduct32fInit(SIDE, SIDE, SIDE, SimdTrue, SimdConvolutionActivationGelu);
    SimdSynetInnerProduct32fSetParams(f32, values, NULL, values, NULL);
    bf16 = SimdSynetInnerProduct16bInit(SIDE, SIDE, SIDE, SimdTensorData32f, SimdTensorData32f,
                                        SimdTensorData32f, SimdFalse, SimdTrue, SimdTrue);
    SimdSynetInnerProduct16bSetParams(bf16, values, values);
    lk_ffm_new(NULL, &ffm);
    lk_ffm_fit(ffm, &examples, NULL, NULL, NULL);
}

static Results *compute(void) {
    Results *r = calloc(1, sizeof *r);
    lk_linear_forward(layer, SIDE, values, 0, NULL, 0, r->layer, 0);
    lk_linear_forward(quantised, SIDE, values, 0, NULL, 0, r->quantised, 0);
    /* One band of queries, whose blocks of keys the threads share. */
    LkTensor cache = {values, {LK_DEVICE_CPU, 0}, 3, {LK_DTYPE_FLOAT, 32, 1}}, q = cache, out = q;
    cache.shape = (int64_t[]){1, LEN / 64, 64};
    q.shape = out.shape = (int64_t[]){1, 40, 64};
    out.data = r->attention;
    lk_attention(&q, &cache, &cache, NULL, NULL, &out);
    SimdSynetInnerProduct32fForward(f32, values, r->f32);
    SimdSynetInnerProduct16bForward(bf16, (uint8_t *)values, NULL, NULL, (uint8_t *)r->bf16);
    lk_ffm_predict(ffm, &examples, r->ffm);
    lk_word2vec_nearest(words, 0, r->nearest, 10, &r->found);
    if (lk_take_status() != LK_OK) {
        fail("%s", lk_last_error());
    }
    return r;
}

static const Results *first;
static atomic_int working = THREADS;

static void *work(void *number) {
    for (int round = 0; round < ROUNDS; round++) {
        char own[32];
        sprintf(own, "is %d;", -1 - (int)(intptr_t)number);
        lk_set_num_threads(-1 - (intptr_t)number);
        CHECK(lk_take_status() == LK_INVALID_ARGUMENT);
        Results *results = compute();
        CHECK(memcmp(results, first, sizeof *first) == 0 && strstr(lk_last_error(), own));
        free(results);
    }
    working--;
    return NULL;
}

int main(void) {
    make_contexts();
    first = compute();
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    }
    for (unsigned turn = 0; working > 0; turn++, usleep(100)) {
        CHECK(lk_set_num_threads(turn % (CPUS + 1)) == LK_OK);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    CHECK(process_status("Threads:") > 2);
}
