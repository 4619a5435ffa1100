/* Input past each limit that the headers state is refused with 48 MB, a stack of 64 KiB and two
 * seconds of CPU time for all of it, in a short message. Input at the limit is taken. */

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <lanekit/ffm.h>
#include <lanekit/hpt.h>
#include <lanekit/linear.h>
#include <lanekit/niutensor.h>
#include <lanekit/simd.h>
#include <lanekit/word2vec.h>

#include "host.h"

static void expect(int line, LkStatus due, const char *words) {
    LkStatus status = lk_take_status();
    const char *message = lk_last_error();
    if (status != due || (status && (!strstr(message, words) || strlen(message) > 400))) {
        fail("line %d: status %d, \"%.500s\"", line, status, status ? message : "");
    }
}

#define TAKEN(call) ((void)(call), expect(__LINE__, LK_OK, ""))
#define INVALID(call, words) ((void)(call), expect(__LINE__, LK_INVALID_ARGUMENT, words))
#define MALFORMED(call, words) ((void)(call), expect(__LINE__, LK_MALFORMED_FILE, words))
#define TOO_MUCH(call) ((void)(call), expect(__LINE__, LK_OUT_OF_MEMORY, "cannot allocate"))

static char letters[(8 << 20) + 2];

static const char *repeated(char letter, size_t len) {
    letters[len] = 0;
    return memset(letters, letter, len);
}

/* Writes the three texts to a file, and returns its name. */
static const char *file_of(const char *start, const char *middle, const char *end) {
    FILE *file = open_file("file", "w");
    CHECK(fputs(start, file) >= 0 && fputs(middle, file) >= 0 && fputs(end, file) >= 0);
    fclose(file);
    return "file";
}

/* The same file with zeros up to 64 GB, which take no room on the disk. */
static const char *vast(const char *path) {
    CHECK(truncate(path, (off_t)64 << 30) == 0);
    return path;
}

static void arrays(void) {
    float x[4] = {0};
    LkLinear *layer;
    const size_t side = 1 << 23;
    TOO_MUCH(lk_linear_new(side, side, x, NULL, NULL, &layer));
    INVALID(lk_linear_new(side, side + 1, x, NULL, NULL, &layer), "2^46");
    TOO_MUCH(SimdSynetInnerProduct32fInit(1, side, side, SimdFalse, 0));
    INVALID(SimdSynetInnerProduct32fInit(1, side + 1, side, SimdFalse, 0), "2^46");

    int64_t shape[33], strides[] = {1, 1, 1};
    for (int i = 0; i < 33; i++) {
        shape[i] = 1;
    }
    LkTensor t = {x, {LK_DEVICE_CPU, 0}, 32, {LK_DTYPE_FLOAT, 32, 1}, shape, NULL, 0};
    TAKEN(hpt_softmax(&t, &t, 0));
    t.ndim = 33;
    INVALID(hpt_softmax(&t, &t, 0), "ndim");
    /* A few pages of addresses, which a call would go over for days. */
    t.ndim = 3, t.strides = strides, shape[0] = shape[1] = shape[2] = 1 << 15;
    INVALID(hpt_softmax(&t, &t, 0), "distinct");
    shape[0] = 0, shape[1] = shape[2] = INT64_MAX;
    TAKEN(hpt_softmax(&t, &t, 1));
}

/* Without `da`, no output bounds the work of a sum over inputs that repeat their elements. */
static void repeated_terms(void) {
    static float x[1 << 19] = {6};
    float divisor = 2, gradient = 0;
    int64_t shape[] = {1, 1 << 18, (1 << 18) + 1};
    int64_t nowhere[] = {0, 0, 0}, down[] = {0, 1, 0}, across[] = {0, 0, 1}, both[] = {0, 1, 1};
    LkTensor a = {x, {LK_DEVICE_CPU, 0}, 3, {LK_DTYPE_FLOAT, 32, 1}, shape}, dc = a;
    LkTensor b = {&divisor, {LK_DEVICE_CPU, 0}, 0, {LK_DTYPE_FLOAT, 32, 1}}, db = b;
    db.data = &gradient;
    int64_t *strides[][2] = {{down, across}, {both, both}, {nowhere, nowhere}};
    for (int i = 0; i < 3; i++) {
        a.strides = strides[i][0], dc.strides = strides[i][1];
        INVALID(nts_DivDimBackward(&a, &b, &dc, NULL, &db, 0), "2^36");
    }
    TAKEN(nts_DivDimBackward(&a, &b, &dc, NULL, NULL, 0));
    shape[1] = shape[2] = 16;
    TAKEN(nts_DivDimBackward(&a, &b, &dc, NULL, &db, 0));
    CHECK(gradient == -9 * 16 * 16);
}

/* An array without elements takes no time, however long its other axes are. */
static void empty_arrays(void) {
    float x[1] = {1};
    for (int empty = 0; empty < 3; empty++) {
        int64_t n[] = {1 << 23, 1 << 23, 1 << 23};
        n[empty] = 0;
        LkTensor t = {x, {LK_DEVICE_CPU, 0}, 3, {LK_DTYPE_FLOAT, 32, 1}, n};
        TAKEN(hpt_log_softmax(&t, &t, 1));
        TAKEN(nts_Div(&t, &t, &t, 1, 1));
        TAKEN(nts_DivBackward(&t, &t, &t, &t, NULL));
        TAKEN(SimdSynetSoftmax32f(x, n[0], n[1], n[2], x));
    }
}

static void paths(void) {
    LkFfm *model;
    (void)lk_ffm_load(repeated('a', 4096), &model);
    CHECK(lk_take_status() == LK_IO_FAILED);
    INVALID(lk_ffm_load("", &model), "`path` is empty");
    INVALID(lk_ffm_load(repeated('a', 4097), &model), "`path`");
}

static void factorization_machine(void) {
    LkFfm *model;
    LkFfmOptions options;
    lk_ffm_options_init(&options, sizeof options);
    options.latent_dim = UINT32_MAX;
    TAKEN(lk_ffm_new(&options, &model));
    INVALID(lk_ffm_fit_file(model, file_of("1 0:0:1", "", ""), NULL, NULL, NULL), "`memory_limit`");

    TAKEN(lk_ffm_new(NULL, &model));
#define FIT(path) lk_ffm_fit_file(model, path, NULL, NULL, NULL)
    TAKEN(FIT(file_of("1 0:4294967295:1.", repeated('0', 65535 - 15), "")));
    MALFORMED(FIT(file_of("1 0:4294967295:1.", repeated('0', 65536 - 15), "")), "65535");
    MALFORMED(FIT(file_of("1 ", repeated('x', 65535), "")), "line 1");
    INVALID(FIT(file_of("1 4294967295:0:1", "", "")), "`memory_limit`");
    INVALID(FIT(file_of("1 915:0:1", "", "")), "2^24");
    MALFORMED(FIT("/dev/zero"), "line 1");
    MALFORMED(FIT(vast(file_of("1 0:0:1\n", "", ""))), "line 2");
    MALFORMED(lk_ffm_partial_fit_file(model, "file", NULL, 1, NULL, NULL), "line 2");
    MALFORMED(lk_ffm_predict_file(model, "file", "predictions", NULL, NULL, NULL), "line 2");
    const char *far_field = file_of("1 915:0:1", "", "");
    INVALID(lk_ffm_partial_fit_file(model, far_field, NULL, 1, NULL, NULL), "2^24");

    MALFORMED(lk_ffm_load("/dev/zero", &model), "no FFM model");
    MALFORMED(lk_ffm_load(vast(file_of("\1\1\x10", "", "")), &model), "1048833 bytes");
    FILE *file = open_file("file", "w");
    fwrite(&(uint64_t){1000}, 8, 1, file);
    for (int level = 0; level < 200; level++) {
        fputs("{\"a\":", file);
    }
    fclose(file);
    MALFORMED(lk_ffm_load("file", &model), "nests");
}

static int32_t supply(void *word, uint64_t index, const char *const **words, size_t *count) {
    *words = word;
    *count = 1;
    return index == 0;
}

static void corpora(void) {
    LkWord2Vec *model;
    LkWord2VecOptions options;
    lk_word2vec_options_init(&options, sizeof options);
    options.min_count = 1;
    options.vector_size = 65536;
    options.negative = 1000;
    options.workers = 1024;
    options.window = UINT32_MAX;
    options.epochs = 1;
    TAKEN(lk_word2vec_new(&options, file_of(repeated('a', 65535), " b", ""), &model));
    TAKEN(lk_word2vec_train(model, "file"));
    uint32_t number;
    INVALID(lk_word2vec_find(model, repeated('a', 8 << 20), &number), "`text`");
    INVALID(lk_word2vec_find(model, repeated('\xFF', 8 << 20), &number), "UTF-8");
    MALFORMED(lk_word2vec_train(model, vast(file_of("b\n", "", ""))), "line 2");
    INVALID(lk_word2vec_train(model, "/dev/zero"), "regular file");
    MALFORMED(lk_word2vec_new(&options, "/dev/zero", &model), "line 1");
    MALFORMED(lk_word2vec_new(&options, file_of(repeated('a', 65536), "", ""), &model), "65535");

    const char *word = repeated('a', 65536);
    INVALID(lk_word2vec_new_from_sentences(&options, supply, &word, &model), "65535");
    repeated(' ', 65535);
    TAKEN(lk_word2vec_new_from_sentences(&options, supply, &word, &model));
    TAKEN(lk_word2vec_save(model, "file", LK_WORD2VEC_TEXT));
}

static void vector_files(void) {
    LkWord2Vec *model;
#define LOAD(format, path) lk_word2vec_load(path, LK_WORD2VEC_##format, &model)
    MALFORMED(LOAD(BINARY, file_of("1 65537\n", "", "")), "65536");
    MALFORMED(LOAD(BINARY, file_of("2000000000 300\n", "", "")), "promises");
    MALFORMED(LOAD(BINARY, vast(file_of("50000000 300\n", "", ""))), "word 1");
    MALFORMED(LOAD(TEXT, vast(file_of("50000000 300\n", "", ""))), "line 2");
    MALFORMED(LOAD(TEXT, "/dev/zero"), "line 1");
    MALFORMED(LOAD(TEXT, file_of(repeated('7', 1 << 20), "", "")), "not a header");
    TAKEN(LOAD(HEADERLESS, file_of(repeated('a', 65535), " 1", "")));
    MALFORMED(LOAD(HEADERLESS, file_of(repeated('a', 65536), " 1", "")), "65535");
    MALFORMED(LOAD(HEADERLESS, file_of("b 1\n", repeated('a', 65535), " 1 2")), "2 numbers");
    MALFORMED(LOAD(HEADERLESS, file_of("a ", repeated('x', 1 << 20), "")), "not a number");
    TAKEN(LOAD(HEADERLESS, file_of("a 1.", repeated('0', (8 << 20) - 5), "\n")));
    MALFORMED(LOAD(HEADERLESS, file_of("a 1.", repeated('0', (8 << 20) - 4), "\n")), "8388608");
}

static void *try_each_limit(void *unused) {
    CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){2, 2}) == 0);
    cap_memory(48 << 20);
    arrays();
    repeated_terms();
    empty_arrays();
    paths();
    factorization_machine();
    corpora();
    vector_files();
    return unused;
}

int main(void) {
    pthread_attr_t small;
    pthread_t thread;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 64 << 10) == 0);
    CHECK(mallopt(M_ARENA_MAX, 1) && pthread_create(&thread, &small, try_each_limit, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}
