/* word2vec.h: the trainer. */

#include <lanekit/word2vec.h>

#include "probe.h"

typedef struct {
    size_t words;
    uint32_t size;
} Shape;

static const Shape TINY = {5, 3};

/* The options of the first release. */
enum { FIRST_BYTES = offsetof(LkWord2VecOptions, min_n) };

static Shape any_shape(void) {
    size_t words = extent(1, 12000), size = extent(1, 20000);
    return (Shape){words, size};
}

static const LkWord2VecOptions *options_for(Shape shape) {
    LkWord2VecOptions options;
    lk_word2vec_options_init(&options, sizeof options);
    options.vector_size = spoil("vector_size") ? 65537 : shape.size;
    options.negative = spoil("negative") ? 1001 : 2;
    options.workers = spoil("workers") ? 1025 : workers();
    options.reserved[2] = spoil("options->reserved");
    options.skip_gram = any("skip_gram", 3) > 0;
    options.share_negatives = any("share_negatives", 2);
    options.max_n = spoil("max_n") ? 256 : 4 * any("max_n", 2);
    options.bucket = 7;
    options.sample = 0.1;
    options.min_count = options.epochs = options.window = options.hierarchical_softmax = 1;
    return grown_options_of(&options, sizeof options, FIRST_BYTES);
}

/* A corpus is one sentence in which all words differ. */

enum { WORD_BYTES = 16 };

static const char *write_corpus(Shape shape) {
    FILE *file = open_file("corpus", "w");
    for (size_t i = 0; i < shape.words; i++) {
        fprintf(file, "word%zu ", i);
    }
    fclose(file);
    return "corpus";
}

typedef struct {
    const char *const *words;
    size_t count;
} Sentence;

static void *sentence(Shape shape) {
    char *letters = room(shape.words * WORD_BYTES);
    const char **words = ROOM(const char *, shape.words);
    for (size_t i = 0; i < shape.words; i++) {
        words[i] = letters + i * WORD_BYTES;
        sprintf(letters + i * WORD_BYTES, "word%u", (unsigned)i);
    }
    words[0] = text("word", "word0");
    Sentence *result = ROOM(Sentence, 1);
    *result = (Sentence){COPY("words", IN, words, shape.words), size("count", shape.words)};
    return result;
}

static int32_t supply(void *context, uint64_t index, const char *const **words, size_t *count) {
    *words = ((const Sentence *)context)->words;
    *count = ((const Sentence *)context)->count;
    return index == 0;
}

#define SENTENCES(shape) spoil("next") ? NULL : supply, sentence(shape)

static LkWord2Vec *new_model(Shape shape) {
    LkWord2Vec *model;
    CHECK(lk_word2vec_new_from_sentences(options_for(shape), SENTENCES(shape), &model) == LK_OK);
    return model;
}

/* It cannot be trained. */
static LkWord2Vec *loaded_model(void) {
    FILE *file = open_file("loaded", "w");
    fputs("word0 1 2\n", file);
    fclose(file);
    LkWord2Vec *model;
    CHECK(lk_word2vec_load("loaded", LK_WORD2VEC_HEADERLESS, &model) == LK_OK);
    return model;
}

static void use_and_free(LkWord2Vec *model) {
    size_t floats = lk_word2vec_word_count(model) * lk_word2vec_vector_size(model);
    note(lk_word2vec_vectors(model), floats * sizeof(float));
    lk_word2vec_free(model);
}

EXPORT(lk_word2vec_options_init, HOT) { FILLS_GROWN_OPTIONS(LkWord2VecOptions, FIRST_BYTES); }

EXPORT(lk_word2vec_new, SLOW) {
    Shape shape = any_shape();
    const char *corpus = write_corpus(shape);
    LkWord2Vec **place;
    STATUS(options_for(shape), text("corpus", corpus), NEW("model", &place));
    use_and_free(*place);
}

EXPORT(lk_word2vec_new_from_sentences, SLOW) {
    Shape shape = any_shape();
    LkWord2Vec **place;
    STATUS(options_for(shape), SENTENCES(shape), NEW("model", &place));
    use_and_free(*place);
}

EXPORT(lk_word2vec_free, PLAIN) {
    LkWord2Vec *model = choice(2) ? new_model(TINY) : NULL;
    VOID(model);
}

EXPORT(lk_word2vec_train, SLOW | LEARNS) {
    Shape shape = any_shape();
    const char *corpus = write_corpus(shape);
    LkWord2Vec *model = new_model(shape), *unready = loaded_model();
    STATUS(ready("model", model, unready), text("corpus", corpus));
    use_and_free(model);
    lk_word2vec_free(unready);
}

EXPORT(lk_word2vec_train_on_sentences, SLOW | LEARNS) {
    Shape shape = any_shape();
    LkWord2Vec *model = new_model(shape), *unready = loaded_model();
    STATUS(ready("model", model, unready), SENTENCES(shape));
    use_and_free(model);
    lk_word2vec_free(unready);
}

EXPORT(lk_word2vec_loss, HOT) {
    LkWord2Vec *model = new_model(TINY), *untrained = new_model(TINY);
    lk_word2vec_train_on_sentences(model, SENTENCES(TINY));
    STATUS(spoil("epoch") ? untrained : handle("model", model), count("epoch", 0),
           array("loss", OUT, F64, 1));
    lk_word2vec_free(model);
    lk_word2vec_free(untrained);
}

EXPORT(lk_word2vec_save, SLOW) {
    LkWord2Vec *model = new_model(any_shape()), *loaded;
    int format = choice(4);
    STATUS(handle("model", model), text("path", "vectors"), known("format", format));
    CHECK(lk_word2vec_load("vectors", format, &loaded) == LK_OK);
    use_and_free(loaded);
    lk_word2vec_free(model);
}

EXPORT(lk_word2vec_load, SLOW) {
    LkWord2Vec *model = new_model(any_shape()), **place;
    int format = choice(4);
    lk_word2vec_save(model, "vectors", format);
    lk_word2vec_free(model);
    STATUS(text("path", "vectors"), known("format", format), NEW("model", &place));
    use_and_free(*place);
}

/* `call` has a `model`, and may keep a `result`. */
#define QUERY(name, call) \
    EXPORT(name, HOT) { \
        LkWord2Vec *model = new_model(TINY); \
        const void *result __attribute__((unused)); \
        call; \
        lk_word2vec_free(model); \
    }

QUERY(lk_word2vec_word_count, NUMBER(0, handle("model", model)))
QUERY(lk_word2vec_vector_size, NUMBER(0, handle("model", model)))
QUERY(lk_word2vec_bucket_count, NUMBER(0, handle("model", model)))
QUERY(lk_word2vec_epoch_count, NUMBER(0, handle("model", model)))
QUERY(lk_word2vec_vectors, POINTER(result, handle("model", model)))
QUERY(lk_word2vec_word, POINTER(result, handle("model", model), count("word", 4)))
QUERY(lk_word2vec_find,
      STATUS(handle("model", model), text("text", spoil("text") ? "\xFF" : "word3"),
             array("word", OUT, F32, 1)))

/* A word outside the vocabulary, if the model can answer for one. */
static const char *any_word(const LkWord2Vec *model) {
    const char *word = lk_word2vec_bucket_count(model) ? "words" : "word0";
    return text("text", spoil("text") ? "\xFF" : word);
}

EXPORT(lk_word2vec_text_vector, HOT) {
    Shape shape = any_shape();
    LkWord2Vec *model = new_model(shape);
    STATUS(handle("model", model), any_word(model), array("vector", OUT, F32, shape.size));
    lk_word2vec_free(model);
}

/* There may be fewer neighbours than there is room for. */
#define SEARCH(name, ...) \
    EXPORT(name, HOT) { \
        Shape shape = any_shape(); \
        size_t capacity = extent(0, 20000); \
        LkWord2Vec *model = new_model(shape); \
        STATUS(handle("model", model), __VA_ARGS__, \
               array("neighbours", UPDATED, F32, 2 * capacity), size("capacity", capacity), \
               array("found", OUT, F64, 1)); \
        lk_word2vec_free(model); \
    }

SEARCH(lk_word2vec_nearest, count("word", shape.words - 1))
SEARCH(lk_word2vec_analogy, count("a", 0), count("b", shape.words / 2), count("c", shape.words - 1))
SEARCH(lk_word2vec_nearest_to_vector, input("vector", shape.size))
SEARCH(lk_word2vec_nearest_to_text, any_word(model))

/* `queries` is an array for that many `rows`. */
#define BATCH(name, queries) \
    EXPORT(name, HOT) { \
        Shape shape = any_shape(); \
        size_t rows = extent(0, 2000), capacity = extent(0, 2000); \
        LkWord2Vec *model = new_model(shape); \
        STATUS(handle("model", model), queries, size("count", rows), \
               array("neighbours", UPDATED, F32, 2 * rows * capacity), \
               size("capacity", capacity), array("lengths", OUT, F64, rows)); \
        lk_word2vec_free(model); \
    }

BATCH(lk_word2vec_nearest_batch, indices("words", rows, 0, shape.words, true))
BATCH(lk_word2vec_analogy_batch, indices("words", 3 * rows, 0, shape.words, true))
BATCH(lk_word2vec_nearest_to_vector_batch, input("vectors", rows * shape.size))
