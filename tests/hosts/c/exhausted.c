/* What the table's valid calls do not bring about when memory runs out: refusals, first calls that
 * read the environment, copies of inputs, and the start of many workers. */

#include <malloc.h>

#include <lanekit/attention.h>
#include <lanekit/hpt.h>
#include <lanekit/linear.h>
#include <lanekit/mlnet.h>
#include <lanekit/niutensor.h>
#include <lanekit/word2vec.h>

#include "heap.h"
#include "table.h"
#include "trainer.h"

/* With no heap at all, a bad argument is still refused as one. */
static void exhaust_for_faults(Trial *trial) {
    heap.cap = trial->fault ? heap.held : SIZE_MAX;
}

static bool next_fault(Trial *trial) {
    heap.cap = SIZE_MAX;
    if (trial->spoilt && trial->status != trial->due) {
        fail_trial(trial, "the refusal is wrong");
    }
    trial->fault = trial->spoilt ? trial->fault + 1 : 0;
    return trial->status != LK_OK;
}

static void refuse_without_memory(Trial *trial) {
    trial->fault = 1;
    trial->before = exhaust_for_faults;
    trial->again = next_fault;
    run(trial);
}

/* An input that overlaps the output is copied, which no probe brings about. */
static void copy_inputs(void *unused) {
    enum { ROWS = 1 << 20 };
    static float x[1 + ROWS] = {3};
    LkLinear *layer;
    CHECK(lk_linear_new(1, 1, &(float){2}, NULL, NULL, &layer) == LK_OK);
    LkTensor from = {x, {LK_DEVICE_CPU, 0}, 1, {LK_DTYPE_FLOAT, 32, 1}, (int64_t[]){ROWS}};
    LkTensor to = from;
    to.byte_offset = sizeof *x;
    for (int enough = 0; enough < 2; enough++) {
        heap.cap = enough ? SIZE_MAX : heap.held + sizeof x / 2;
        LkStatus due = enough ? LK_OK : LK_OUT_OF_MEMORY;
        CHECK(hpt_softmax(&from, &to, 0) == due && nts_Sum(&from, &from, &to, 1) == due);
        CHECK(lk_linear_forward(layer, ROWS, x, 0, NULL, 0, x + 1, 0) == due);
        CHECK(x[1] == (enough ? 6 : 0) && x[2] == (enough ? 12 : 0));
        CHECK(lk_gated_activation(&from, &from, LK_IDENTITY, NULL, &to) == due);
        LkTensor cache = from, query = to;
        cache.ndim = query.ndim = 3;
        cache.shape = (int64_t[]){1, ROWS, 1}, query.shape = (int64_t[]){1, 1, 1};
        CHECK(lk_attention(&query, &cache, &cache, NULL, NULL, &query) == due);
    }
    (void)unused;
}

/* This refusal is for what the model holds, so no spoilt argument brings it about. */
static void save_a_bad_word(void *unused) {
    FILE *file = fopen("vectors", "w");
    CHECK(file && fputs("1 1\na\t2 1\n", file) >= 0 && fclose(file) == 0);
    LkWord2Vec *model;
    CHECK(lk_word2vec_load("vectors", LK_WORD2VEC_TEXT, &model) == LK_OK);
    heap.cap = heap.held;
    CHECK(lk_word2vec_save(model, "vectors", LK_WORD2VEC_HEADERLESS) == LK_OUT_OF_MEMORY);
    heap.cap = SIZE_MAX;
    CHECK(lk_word2vec_save(model, "vectors", LK_WORD2VEC_HEADERLESS) == LK_INVALID_ARGUMENT);
    (void)unused;
}

/* Nor is a missing corpus a bad argument. */
static void train_on_no_file(void *unused) {
    FILE *file = fopen("corpus", "w");
    CHECK(file && fputs("a a a a a\n", file) >= 0 && fclose(file) == 0);
    LkWord2Vec *model;
    CHECK(lk_word2vec_new(NULL, "corpus", &model) == LK_OK);
    heap.cap = heap.held;
    CHECK(lk_word2vec_train(model, "missing") == LK_OUT_OF_MEMORY);
    heap.cap = SIZE_MAX;
    CHECK(lk_word2vec_train(model, "missing") == LK_IO_FAILED);
    (void)unused;
}

static void first_calls(void *threads) {
    CHECK(freopen("/dev/null", "w", stderr) && setenv("LANEKIT_VERBOSE", "1", 1) == 0);
    CHECK(setenv("LANEKIT_ISA", "unknown", 1) == 0);
    CHECK(setenv("LANEKIT_NUM_THREADS", threads, 1) == 0);
    float x[] = {1, 2};
    LkTensor t = {x, {LK_DEVICE_CPU, 0}, 1, {LK_DTYPE_FLOAT, 32, 1}, (int64_t[]){2}};
    heap.cap = heap.held;
    CHECK(Sum(x, 2) == 3 && lk_get_num_threads() == 1);
    CHECK(nts_SumMe(&t, &t, 1) == LK_OK && x[1] == 4);
}

static size_t allowance;

/* Threads that all counted on the same room for their arenas would abort now and then. */
static void count_workers(void) {
    size_t workers = process_status("Threads:") - 1, arenas = allowance / (64 << 20);
    CHECK(workers <= arenas && (workers > 0 || arenas < 3));
}

static void start_many_workers(void *unused) {
    CHECK(mallopt(M_ARENA_MAX, 64));
    cap_memory(allowance);
    CHECK(fit(64, count_workers) == LK_OK);
    (void)unused;
}

int main(void) {
    CHECK(in_child(first_calls, "0") == 0 && in_child(first_calls, "many") == 0);
    CHECK(in_child(copy_inputs, NULL) == 0);
    CHECK(in_child(save_a_bad_word, NULL) == 0 && in_child(train_on_no_file, NULL) == 0);
    for (allowance = 60 << 20; allowance < 400 << 20; allowance += 5 << 20) {
        CHECK(in_child(start_many_workers, NULL) == 0);
    }
    each_trial(SMALL, refuse_without_memory);
}
