/* word2vec.h: the whole trainer. In synonyms.txt, three pairs of words share their contexts. */

#include <math.h>
#include <stdlib.h>

#include <lanekit/word2vec.h>

#include "harness.h"

enum { WORDS = 12, VECTOR_SIZE = 19, EPOCHS = 500, LINES = 6, LINE_WORDS = 3 };

/* The lines of synonyms.txt. */
static const char *const SENTENCES[LINES][LINE_WORDS] = {
    {"feed", "cat", "milk"},    {"feed", "kitten", "milk"},   {"drive", "car", "home"},
    {"drive", "truck", "home"}, {"pour", "coffee", "slowly"}, {"pour", "café", "slowly"},
};

/* What the progress callback has heard. It cancels after epoch number `limit`, from 1. */
typedef struct {
    uint32_t limit, epochs;
    LkWord2VecProgress last;
} Listener;

static int32_t hear(void *context, const LkWord2VecProgress *progress) {
    Listener *listener = context;
    CHECK(progress->epoch == listener->epochs);
    listener->last = *progress;
    listener->epochs += progress->epoch_done;
    return progress->epoch_done && listener->epochs == listener->limit;
}

/* `context` points to the result that follows the last sentence: 0 to end, or -1 to cancel. */
static int32_t supply(void *context, uint64_t index, const char *const **words, size_t *count) {
    if (index == LINES) {
        return *(int32_t *)context;
    }
    *words = SENTENCES[index];
    *count = LINE_WORDS;
    return 1;
}

static LkWord2VecOptions default_options(void) {
    LkWord2VecOptions options;
    CHECK(CALL(lk_word2vec_options_init)(&options, sizeof options) == LK_OK);
    CHECK(options.struct_size == sizeof options && options.seed == 1);
    CHECK(options.sample == 0.001 && options.ns_exponent == 0.75);
    CHECK(options.alpha == 0.025f && options.min_alpha == 0.0001f);
    CHECK(options.vector_size == 100 && options.window == 5 && options.min_count == 5);
    CHECK(options.epochs == 5 && options.negative == 5 && options.hierarchical_softmax == 0);
    CHECK(options.skip_gram == 0 && options.cbow_mean == 1 && options.shrink_windows == 1);
    CHECK(!options.progress && !options.progress_context && sizeof options == 104);
    CHECK(options.workers == 0 && options.share_negatives == 0);
    CHECK(options.min_n == 3 && options.max_n == 0 && options.bucket == 2000000);
    return options;
}

static LkWord2VecOptions synonym_options(void) {
    LkWord2VecOptions options = default_options();
    options.vector_size = VECTOR_SIZE;
    options.min_count = 1;
    options.sample = 0;
    options.skip_gram = 1;
    options.epochs = EPOCHS;
    return options;
}

static void vocabulary(const Case *c) {
    LkWord2VecOptions options = default_options();
    options.min_count = integer(c, "min_count");
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_new)(&options, array(c, "corpus"), &model) == LK_OK);
    CHECK(CALL(lk_word2vec_word_count)(model) == length(c, "order"));
    uint32_t *order = array(c, "order");
    for (uint32_t word = 0; word < length(c, "order"); word++) {
        order[word] = atoi(CALL(lk_word2vec_word)(model, word));
    }
    CALL(lk_word2vec_free)(model);
}

static double dot(const float *vectors, uint32_t a, uint32_t b) {
    double sum = 0;
    for (int i = 0; i < VECTOR_SIZE; i++) {
        sum += (double)vectors[a * VECTOR_SIZE + i] * vectors[b * VECTOR_SIZE + i];
    }
    return sum;
}

static void check_nearest(const LkWord2Vec *model, const char *text, const char *synonym) {
    uint32_t word;
    CHECK(CALL(lk_word2vec_find)(model, text, &word) == LK_OK);
    LkWord2VecNeighbour *nearest = blank(WORDS, sizeof *nearest);
    size_t found;
    CHECK(CALL(lk_word2vec_nearest)(model, word, nearest, WORDS, &found) == LK_OK);
    CHECK(found == WORDS - 1 && is_blank(&nearest[found], sizeof *nearest));
    CHECK(strcmp(CALL(lk_word2vec_word)(model, nearest->word), synonym) == 0);

    const float *vectors = CALL(lk_word2vec_vectors)(model);
    for (size_t i = 0; i < found; i++) {
        uint32_t other = nearest[i].word;
        double norms = sqrt(dot(vectors, word, word) * dot(vectors, other, other));
        CHECK(fabs(nearest[i].similarity - dot(vectors, word, other) / norms) < 1e-5);
    }
}

static void refusal(const LkWord2Vec *model) {
    uint32_t *word = blank(1, sizeof *word);
    CHECK(CALL(lk_word2vec_find)(model, "dog", word) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`text`");
    CHECK(is_blank(word, sizeof *word));
}

static bool same_vectors(const LkWord2Vec *a, const LkWord2Vec *b) {
    size_t bytes = WORDS * VECTOR_SIZE * sizeof(float);
    return memcmp(CALL(lk_word2vec_vectors)(a), CALL(lk_word2vec_vectors)(b), bytes) == 0;
}

static void check_progress(const LkWord2Vec *model, const Listener *listener) {
    LkWord2VecProgress last = listener->last;
    CHECK(listener->epochs == EPOCHS && last.epoch_done == 1 && last.seconds > 0);
    CHECK(last.words_done == EPOCHS * LINES * LINE_WORDS && last.words_total == last.words_done);
    CHECK(last.alpha >= 0.0001f && last.alpha < 0.001f);
    CHECK(CALL(lk_word2vec_epoch_count)(model) == EPOCHS);
    double *loss = blank(1, sizeof *loss);
    CHECK(CALL(lk_word2vec_loss)(model, 0, loss) == LK_OK && *loss > last.loss);
    CHECK(CALL(lk_word2vec_loss)(model, EPOCHS - 1, loss) == LK_OK && *loss == last.loss);
}

/* The caller's sentences give the file's vectors, unless negatives are shared. */
static void from_sentences(const LkWord2Vec *from_file, bool share_negatives) {
    LkWord2VecOptions options = synonym_options();
    options.share_negatives = share_negatives;
    int32_t end = 0;
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_new_from_sentences)(&options, supply, &end, &model) == LK_OK);
    CHECK(CALL(lk_word2vec_train_on_sentences)(model, supply, &end) == LK_OK);
    CHECK(same_vectors(model, from_file) != share_negatives);
    check_nearest(model, "cat", "kitten");
    CALL(lk_word2vec_free)(model);
}

static void round_trip(const LkWord2Vec *model, LkWord2VecFormat format) {
    char path[FILENAME_MAX];
    CHECK(getenv("TMPDIR") != NULL);
    snprintf(path, sizeof path, "%s/vectors", getenv("TMPDIR"));
    LkWord2Vec *loaded;
    CHECK(CALL(lk_word2vec_save)(model, path, format) == LK_OK);
    CHECK(CALL(lk_word2vec_load)(path, format, &loaded) == LK_OK);
    CHECK(CALL(lk_word2vec_word_count)(loaded) == WORDS && same_vectors(loaded, model));
    check_nearest(loaded, "café", "coffee");
    CALL(lk_word2vec_free)(loaded);
}

static void synonyms(void) {
    Listener listener = {0};
    LkWord2VecOptions options = synonym_options();
    options.progress = hear;
    options.progress_context = &listener;
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_new)(&options, "synonyms.txt", &model) == LK_OK);
    CHECK(CALL(lk_word2vec_word_count)(model) == WORDS);
    CHECK(CALL(lk_word2vec_vector_size)(model) == VECTOR_SIZE);
    CHECK(CALL(lk_word2vec_train)(model, "synonyms.txt") == LK_OK);
    check_nearest(model, "cat", "kitten");
    check_nearest(model, "truck", "car");
    check_nearest(model, "café", "coffee");
    refusal(model);
    check_progress(model, &listener);
    from_sentences(model, false);
    from_sentences(model, true);
    round_trip(model, LK_WORD2VEC_TEXT);
    round_trip(model, LK_WORD2VEC_BINARY);
    round_trip(model, LK_WORD2VEC_HEADERLESS);
    round_trip(model, LK_WORD2VEC_FASTTEXT);
    CALL(lk_word2vec_free)(model);
}

static void ngrams(void) {
    LkWord2VecOptions options = synonym_options();
    options.max_n = 6;
    options.bucket = 1000;
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_new)(&options, "synonyms.txt", &model) == LK_OK);
    CHECK(CALL(lk_word2vec_train)(model, "synonyms.txt") == LK_OK);
    CHECK(CALL(lk_word2vec_bucket_count)(model) == 1000);

    float *vector = blank(VECTOR_SIZE, sizeof *vector);
    LkWord2VecNeighbour *nearest = blank(2, sizeof *nearest);
    size_t found;
    CHECK(CALL(lk_word2vec_text_vector)(model, "kittens", vector) == LK_OK);
    CHECK(CALL(lk_word2vec_nearest_to_vector)(model, vector, nearest, 1, &found) == LK_OK);
    CHECK(CALL(lk_word2vec_nearest_to_text)(model, "kittens", nearest + 1, 1, &found) == LK_OK);
    CHECK(found == 1 && memcmp(nearest, nearest + 1, sizeof *nearest) == 0);
    const char *word = CALL(lk_word2vec_word)(model, nearest->word);
    CHECK(strcmp(word, "kitten") == 0 || strcmp(word, "cat") == 0);
    round_trip(model, LK_WORD2VEC_FASTTEXT);
    CALL(lk_word2vec_free)(model);
}

static void cancelling(void) {
    Listener listener = {.limit = 2};
    LkWord2VecOptions options = synonym_options();
    options.progress = hear;
    options.progress_context = &listener;
    options.workers = 1025;
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_new)(&options, "synonyms.txt", &model) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "workers");
    options.workers = 2;
    CHECK(CALL(lk_word2vec_new)(&options, "synonyms.txt", &model) == LK_OK);

    int32_t cancel = -1;
    CHECK(CALL(lk_word2vec_train_on_sentences)(model, supply, &cancel) == LK_CANCELLED);
    check_refused(LK_CANCELLED, "lk_word2vec_train_on_sentences");
    CHECK(CALL(lk_word2vec_train)(model, "synonyms.txt") == LK_CANCELLED && listener.epochs == 2);
    check_refused(LK_CANCELLED, "lk_word2vec_train");
    double loss;
    CHECK(CALL(lk_word2vec_loss)(model, 0, &loss) == LK_OK && loss > 0);
    CHECK(CALL(lk_word2vec_loss)(model, 2, &loss) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`epoch`");
    CALL(lk_word2vec_free)(model);
}

static bool is_near(LkWord2VecNeighbour neighbour, uint32_t word, double similarity) {
    return neighbour.word == word && fabs(neighbour.similarity - similarity) < 1e-6;
}

/* In royals.txt the first three words lie along the axes, and queen is (-1, 1, 1). */
static void queries(void) {
    enum { MAN, KING, WOMAN, QUEEN };
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_load)("royals.txt", LK_WORD2VEC_TEXT, &model) == LK_OK);
    LkWord2VecNeighbour *nearest = blank(2, sizeof *nearest);
    size_t found;
    CHECK(CALL(lk_word2vec_analogy)(model, MAN, KING, WOMAN, nearest, 2, &found) == LK_OK);
    CHECK(found == 1 && is_near(nearest[0], QUEEN, 1) && is_blank(&nearest[1], sizeof *nearest));
    const float *query = PLACE(float, 4, 3, 0);
    CHECK(CALL(lk_word2vec_nearest_to_vector)(model, query, nearest, 2, &found) == LK_OK);
    CHECK(found == 2 && is_near(nearest[0], MAN, 0.8) && is_near(nearest[1], KING, 0.6));
    CALL(lk_word2vec_free)(model);
}

void test_word2vec(void) {
    replay("lk_word2vec_new", vocabulary);
    synonyms();
    ngrams();
    cancelling();
    queries();
}
