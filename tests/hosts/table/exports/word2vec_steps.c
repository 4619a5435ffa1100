/* word2vec.h: gensim's steps and batches, on a model in the caller's memory. */

#include <lanekit/word2vec.h>

#include "probe.h"

enum { LOCKS = 3, PATH = 4, STATE = 12345678 };

typedef struct {
    size_t size, words;
    /* The nodes of a path, the words of a context or of a batch, or the negatives. */
    size_t len;
    /* The first word in use. */
    size_t first;
} Shape;

static Shape any_shape(void) {
    size_t size = extent(1, 20000), words = extent(1, 20000), len = extent(0, 20000);
    return (Shape){size, words, len, skipped(size)};
}

static float *rows(const char *name, Role role, Shape s) {
    return (float *)array(name, role, F32, s.words * s.size) - s.first * s.size;
}

/* An entry for each word, rising evenly to `last`. */
static uint32_t *rising(const char *name, Shape s, uint32_t last) {
    uint32_t *table = ROOM(uint32_t, s.words);
    for (size_t i = 0; i < s.words; i++) {
        table[i] = (i + 1) * last / s.words;
    }
    return (uint32_t *)COPY(name, IN, table, s.words) - s.first;
}

static const uint8_t *bits(const char *name, size_t len) {
    uint8_t *list = room(len);
    for (size_t i = 0; i < len; i++) {
        list[i] = i % 3 == 0;
    }
    return COPY(name, IN, list, len);
}

#define WORDS(name, len) indices(name, len, s.first, s.words, false)
#define LAST_WORD (s.first + s.words - 1)
#define SIZE (spoil("size") ? 0 : count("size", s.size))
#define SCRATCH_ROW(name) array(name, SCRATCH, F32, s.size)
#define LOCKS_AND_LOSS \
    array("words_lockf", IN, F32, LOCKS), spoil("lockf_len") ? 0 : LOCKS, 1, updated("loss", 1)
#define SAMPLING \
    count("negative", 1 + s.len), rising("cum_table", s, INT32_MAX), \
        size("cum_table_len", s.first + s.words)

/* The word in the middle of `s.len + 1`, and all of them as its window. */
#define WINDOW count("i", s.len / 2), count("j", 0), count("k", s.len + 1)

EXPORT(w2v_fast_sentence_sg_hs, HOT) {
    Shape s = any_shape();
    size_t word = choice(2) ? s.first : LAST_WORD;
    VOID(WORDS("word_point", s.len), bits("word_code", s.len), count("codelen", s.len),
         rows("syn0", UPDATED, s), rows("syn1", UPDATED, s), SIZE, word, 0.025f,
         SCRATCH_ROW("work"), LOCKS_AND_LOSS);
}

EXPORT(w2v_fast_sentence_sg_neg, HOT) {
    Shape s = any_shape();
    size_t word = choice(2) ? s.first : LAST_WORD;
    NUMBER(STATE, SAMPLING, rows("syn0", UPDATED, s), rows("syn1neg", UPDATED, s), SIZE, word, word,
           0.025f, SCRATCH_ROW("work"), STATE, LOCKS_AND_LOSS);
}

/* Only the last is read. */
static int *path_lengths(size_t len, size_t last) {
    int *lengths = ROOM(int, len);
    lengths[len - 1] = count("codelens", last);
    return COPY("codelens", IN, lengths, len);
}

EXPORT(w2v_fast_sentence_cbow_hs, HOT) {
    Shape s = any_shape();
    int mean = choice(2);
    VOID(WORDS("word_point", s.len), bits("word_code", s.len), path_lengths(s.len / 2 + 1, s.len),
         SCRATCH_ROW("neu1"), rows("syn0", UPDATED, s), rows("syn1", UPDATED, s), SIZE,
         WORDS("indexes", s.len + 1), 0.025f, SCRATCH_ROW("work"), WINDOW, mean, LOCKS_AND_LOSS);
}

EXPORT(w2v_fast_sentence_cbow_neg, HOT) {
    Shape s = any_shape();
    int mean = choice(2);
    NUMBER(STATE, SAMPLING, nowhere(), SCRATCH_ROW("neu1"), rows("syn0", UPDATED, s),
           rows("syn1neg", UPDATED, s), SIZE, WORDS("indexes", s.len + 1), 0.025f,
           SCRATCH_ROW("work"), WINDOW, mean, STATE, LOCKS_AND_LOSS);
}

/* Batches. Each builder below adds what one more kind of call reads. */

static W2vModel for_counting(Shape s) {
    return (W2vModel){.sample = 1,
                      .vocab_len = s.first + s.words,
                      .sample_int = rising("sample_int", s, UINT32_MAX)};
}

static W2vModel with_tree(W2vModel m, Role role, Shape s) {
    unsigned long long *offsets = ROOM(unsigned long long, s.words + 1);
    for (size_t i = 0; i <= s.words; i++) {
        offsets[i] = i * PATH;
    }
    m.hs = m.cbow_mean = 1;
    m.window = count("window", 2);
    m.size = SIZE;
    m.vocab_len = s.first + s.words;
    m.syn0 = rows("syn0", role, s);
    m.syn1 = rows("syn1", role, s);
    m.code_offsets = (unsigned long long *)COPY("code_offsets", IN, offsets, s.words + 1) - s.first;
    m.codes = bits("codes", s.words * PATH);
    m.points = indices("points", s.words * PATH, s.first, s.words, true);
    return m;
}

static W2vModel for_training(Shape s, bool thins) {
    W2vModel m = with_tree(thins ? for_counting(s) : (W2vModel){0}, UPDATED, s);
    m.shrink_windows = 1;
    m.negative = count("negative", 3);
    m.syn1neg = rows("syn1neg", UPDATED, s);
    m.cum_table = rising("cum_table", s, INT32_MAX);
    m.cum_table_len = size("cum_table_len", s.first + s.words);
    m.words_lockf = array("words_lockf", IN, F32, LOCKS);
    m.words_lockf_len = spoil("words_lockf_len") ? 0 : LOCKS;
    return m;
}

#define MODEL(m) ONE("m", IN, W2vModel, m)

static int32_t *tokens(Shape s) {
    /* A negative token is valid, so the fault is one past the vocabulary. */
    return indices("tokens", s.len, s.first + spoil("tokens"), s.words, false);
}

EXPORT(w2v_count_kept, HOT) {
    Shape s = any_shape();
    NUMBER(-1, MODEL(for_counting(s)), tokens(s), size("n_tokens", s.len), STATE);
}

static void score(__typeof__(w2v_score_sentence_sg) *function) {
    Shape s = any_shape();
    NUMBER(NAN, MODEL(with_tree((W2vModel){0}, IN, s)), tokens(s), size("n_tokens", s.len));
}

EXPORT(w2v_score_sentence_sg, HOT) { score(function); }
EXPORT(w2v_score_sentence_cbow, HOT) { score(function); }

static const uint32_t *reductions(size_t len) {
    uint32_t *list = ROOM(uint32_t, len);
    for (size_t i = 0; i < len; i++) {
        list[i] = i == len - 1 && spoil("reduced_windows") ? 2 : i % 2;
    }
    return COPY("reduced_windows", IN | OPTIONAL, list, len);
}

/* With given reductions of the windows no word is dropped, so that each is read. */
static void train(__typeof__(w2v_train_batch_sg) *function) {
    Shape s = any_shape();
    size_t first = skipped(1);
    bool given = choice(2);
    unsigned long long offsets[] = {first, first + s.len / 3, first + s.len};
    NUMBER(-1, MODEL(for_training(s, !given)), tokens(s) - first, COPY("offsets", IN, offsets, 3),
           size("n_sentences", 2), given ? reductions(s.len) : NULL, 0.025f,
           ONE("next_random", UPDATED, unsigned long long, STATE),
           array("loss", UPDATED | OPTIONAL, F64, 1));
}

EXPORT(w2v_train_batch_sg, HOT) { train(function); }
EXPORT(w2v_train_batch_cbow, HOT) { train(function); }

EXPORT(init_w2v_config, HOT) {
    W2vModel m = {.hs = 1, .negative = 5, .sample = 1, .size = 7, .next_random = STATE};
    NUMBER(-1, array("c", UPDATED, F64, sizeof(Word2VecConfig) / 8), MODEL(m), 0.025f, 1, NULL,
           NULL);
}
