/* word2vec.h: the whole trainer. In synonyms.txt, three pairs of words share their contexts. */

#include <math.h>
#include <stdlib.h>

#include <lanekit/word2vec.h>

#include "harness.h"

enum { WORDS = 12, VECTOR_SIZE = 19 };

static LkWord2VecOptions default_options(void) {
    LkWord2VecOptions options;
    CHECK(CALL(lk_word2vec_options_init)(&options, sizeof options) == LK_OK);
    CHECK(options.struct_size == sizeof options && options.seed == 1);
    CHECK(options.sample == 0.001 && options.ns_exponent == 0.75);
    CHECK(options.alpha == 0.025f && options.min_alpha == 0.0001f);
    CHECK(options.vector_size == 100 && options.window == 5 && options.min_count == 5);
    CHECK(options.epochs == 5 && options.negative == 5 && options.hierarchical_softmax == 0);
    CHECK(options.skip_gram == 0 && options.cbow_mean == 1 && options.shrink_windows == 1);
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

static void synonyms(void) {
    LkWord2VecOptions options = default_options();
    options.vector_size = VECTOR_SIZE;
    options.min_count = 1;
    options.sample = 0;
    options.skip_gram = 1;
    options.epochs = 500;
    LkWord2Vec *model;
    CHECK(CALL(lk_word2vec_new)(&options, "synonyms.txt", &model) == LK_OK);
    CHECK(CALL(lk_word2vec_word_count)(model) == WORDS);
    CHECK(CALL(lk_word2vec_vector_size)(model) == VECTOR_SIZE);
    CHECK(CALL(lk_word2vec_train)(model, "synonyms.txt") == LK_OK);
    check_nearest(model, "cat", "kitten");
    check_nearest(model, "truck", "car");
    check_nearest(model, "café", "coffee");
    refusal(model);
    CALL(lk_word2vec_free)(model);
}

void test_word2vec(void) {
    replay("lk_word2vec_new", vocabulary);
    synonyms();
}
