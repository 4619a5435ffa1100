/* word2vec.h: gensim's kernels. */

#include <lanekit/word2vec.h>

#include "harness.h"

/* Neither the first product nor the sum fits a float. */
static void dsdot(void) {
    const float *x = PLACE(float, 4097, 777, 2, 777, 3), *y = PLACE(float, 2, 5, 4097);
    CHECK(CALL(w2v_dsdot)(&(int){3}, x, &(int){2}, y, &(int){-1}) == 4097 * 4097 + 2 * 5 + 3 * 2);
}

static void exp_table(const Case *c) {
    memcpy(array(c, "result"), CALL(w2v_exp_table)(), length(c, "result") * sizeof(float));
}

static void draws(const Case *c) {
    unsigned long long *result = array(c, "result");
    for (size_t i = 0; i < length(c, "result"); i++) {
        result[i] = CALL(random_int32)(array(c, "next_random"));
    }
}

static void bisect(const Case *c) {
    const unsigned long long *x = array(c, "x"), *lo = array(c, "lo"), *hi = array(c, "hi");
    unsigned long long *result = array(c, "result");
    for (size_t i = 0; i < length(c, "result"); i++) {
        result[i] = CALL(bisect_left)(array(c, "a"), x[i], lo[i], hi[i]);
    }
}

static float *scratch(const Case *c) {
    return blank(integer(c, "size"), sizeof(float));
}

static void sg_hs(const Case *c) {
    float loss = real(c, "loss");
    CALL(w2v_fast_sentence_sg_hs)(
        array(c, "word_point"), array(c, "word_code"), integer(c, "codelen"), array(c, "syn0"),
        array(c, "syn1"), integer(c, "size"), integer(c, "word2_index"), real(c, "alpha"),
        scratch(c), array(c, "words_lockf"), length(c, "words_lockf"), integer(c, "compute_loss"),
        &loss);
    set_real(c, "loss", loss);
}

static void sg_neg(const Case *c) {
    float loss = real(c, "loss");
    unsigned long long state = CALL(w2v_fast_sentence_sg_neg)(
        integer(c, "negative"), array(c, "cum_table"), length(c, "cum_table"), array(c, "syn0"),
        array(c, "syn1neg"), integer(c, "size"), integer(c, "word_index"),
        integer(c, "word2_index"), real(c, "alpha"), scratch(c), integer(c, "next_random"),
        array(c, "words_lockf"), length(c, "words_lockf"), integer(c, "compute_loss"), &loss);
    set_integer(c, "next_random", state);
    set_real(c, "loss", loss);
}

static void cbow_hs(const Case *c) {
    float loss = real(c, "loss");
    CALL(w2v_fast_sentence_cbow_hs)(
        array(c, "word_point"), array(c, "word_code"), array(c, "codelens"), scratch(c),
        array(c, "syn0"), array(c, "syn1"), integer(c, "size"), array(c, "indexes"),
        real(c, "alpha"), scratch(c), integer(c, "i"), integer(c, "j"), integer(c, "k"),
        integer(c, "cbow_mean"), array(c, "words_lockf"), length(c, "words_lockf"),
        integer(c, "compute_loss"), &loss);
    set_real(c, "loss", loss);
}

static void cbow_neg(const Case *c) {
    float loss = real(c, "loss");
    unsigned long long state = CALL(w2v_fast_sentence_cbow_neg)(
        integer(c, "negative"), array(c, "cum_table"), length(c, "cum_table"), NULL, scratch(c),
        array(c, "syn0"), array(c, "syn1neg"), integer(c, "size"), array(c, "indexes"),
        real(c, "alpha"), scratch(c), integer(c, "i"), integer(c, "j"), integer(c, "k"),
        integer(c, "cbow_mean"), integer(c, "next_random"), array(c, "words_lockf"),
        length(c, "words_lockf"), integer(c, "compute_loss"), &loss);
    set_integer(c, "next_random", state);
    set_real(c, "loss", loss);
}

static W2vModel model_of(const Case *c) {
    return (W2vModel){
        .hs = integer(c, "hs"),
        .negative = integer(c, "negative"),
        .sample = integer(c, "sample"),
        .cbow_mean = integer(c, "cbow_mean"),
        .window = integer(c, "window"),
        .shrink_windows = integer(c, "shrink_windows"),
        .size = integer(c, "size"),
        .vocab_len = integer(c, "vocab_len"),
        .words_lockf_len = length(c, "words_lockf"),
        .syn0 = array(c, "syn0"),
        .syn1 = array(c, "syn1"),
        .syn1neg = array(c, "syn1neg"),
        .words_lockf = array(c, "words_lockf"),
        .cum_table = array(c, "cum_table"),
        .cum_table_len = length(c, "cum_table"),
        .sample_int = array(c, "sample_int"),
        .code_offsets = array(c, "code_offsets"),
        .codes = array(c, "codes"),
        .points = array(c, "points"),
    };
}

static void batch(const Case *c, __typeof__(w2v_train_batch_sg) *train) {
    W2vModel model = model_of(c);
    const int32_t *tokens = array(c, "tokens");
    const unsigned long long *offsets = array(c, "offsets");
    size_t sentences = length(c, "offsets") - 1;
    int64_t kept = train(&model, tokens, offsets, sentences, array(c, "reduced_windows"),
                         real(c, "alpha"), array(c, "next_random"), array(c, "loss"));
    set_integer(c, "result", kept);
    CHECK(CALL(w2v_count_kept)(&model, tokens + offsets[0], offsets[sentences] - offsets[0],
                               integer(c, "next_random")) == kept);
}

static void batch_sg(const Case *c) { batch(c, CALL(w2v_train_batch_sg)); }
static void batch_cbow(const Case *c) { batch(c, CALL(w2v_train_batch_cbow)); }

static void score(const Case *c, __typeof__(w2v_score_sentence_sg) *function) {
    W2vModel model = model_of(c);
    set_real(c, "result", function(&model, array(c, "tokens"), length(c, "tokens")));
}

static void score_sg(const Case *c) { score(c, CALL(w2v_score_sentence_sg)); }
static void score_cbow(const Case *c) { score(c, CALL(w2v_score_sentence_cbow)); }

/* A model of two words, with blank matrices and without `hs`. */
static W2vModel small_model(void) {
    return (W2vModel){
        .negative = 2, .sample = 3, .cbow_mean = 1, .window = 5, .workers = 6, .size = 7,
        .vocab_len = 2, .words_lockf_len = 1, .cum_table_len = 2,
        .syn0 = blank(2 * 7, sizeof(float)), .syn1neg = blank(2 * 7, sizeof(float)),
        .words_lockf = PLACE(float, 1), .cum_table = PLACE(uint32_t, 1, 2),
        .sample_int = PLACE(uint32_t, UINT32_MAX, UINT32_MAX),
        .next_random = 8, .running_training_loss = 9.5,
    };
}

static void config(void) {
    W2vModel m = small_model();
    Word2VecConfig *c = blank(1, sizeof *c);
    float work[7], neu1[7];
    CHECK(CALL(init_w2v_config)(c, &m, 0.25f, 4, work, neu1) == 0);
    CHECK(c->hs == 0 && c->negative == 2 && c->sample == 1 && c->compute_loss == 1);
    CHECK(c->size == 7 && c->window == 5 && c->cbow_mean == 1 && c->workers == 6);
    CHECK(c->running_training_loss == 9.5f && c->alpha == 0.25f && c->next_random == 8);
    CHECK(c->syn0 == m.syn0 && c->syn1neg == m.syn1neg && c->work == work && c->neu1 == neu1);
    CHECK(c->words_lockf == m.words_lockf && c->words_lockf_len == 1);
    CHECK(c->cum_table == m.cum_table && c->cum_table_len == 2);
    CHECK(is_blank(c->codelens, (char *)&c->syn1neg - (char *)c->codelens));
}

static void refusal(void) {
    W2vModel m = small_model();
    unsigned long long state = 1, offsets[] = {0, 3};
    double loss = 0;
    const int32_t *tokens = PLACE(int32_t, 0, 1, 2);
    CHECK(CALL(w2v_train_batch_sg)(&m, tokens, offsets, 1, NULL, 0.25f, &state, &loss) == -1);
    check_refused(LK_INVALID_ARGUMENT, "`tokens[2]`");
    size_t bytes = m.vocab_len * m.size * sizeof(float);
    CHECK(state == 1 && loss == 0 && is_blank(m.syn0, bytes) && is_blank(m.syn1neg, bytes));
}

static void layout(void) {
    CHECK(sizeof(W2vModel) == 136);
    CHECK(sizeof(Word2VecConfig) == 320128);
    CHECK(offsetof(Word2VecConfig, running_training_loss) == 32);
    CHECK(offsetof(Word2VecConfig, syn0) == 40);
    CHECK(offsetof(Word2VecConfig, words_lockf) == 48);
    CHECK(offsetof(Word2VecConfig, words_lockf_len) == 56);
    CHECK(offsetof(Word2VecConfig, work) == 64);
    CHECK(offsetof(Word2VecConfig, neu1) == 72);
    CHECK(offsetof(Word2VecConfig, codelens) == 80);
    CHECK(offsetof(Word2VecConfig, syn1) == 160088);
    CHECK(offsetof(Word2VecConfig, syn1neg) == 320096);
}

void test_word2vec_kernels(void) {
    dsdot();
    replay("w2v_exp_table", exp_table);
    replay("random_int32", draws);
    replay("bisect_left", bisect);

    replay("w2v_fast_sentence_sg_hs", sg_hs);
    replay("w2v_fast_sentence_sg_neg", sg_neg);
    replay("w2v_fast_sentence_cbow_hs", cbow_hs);
    replay("w2v_fast_sentence_cbow_neg", cbow_neg);

    replay("w2v_train_batch_sg", batch_sg);
    replay("w2v_train_batch_cbow", batch_cbow);
    replay("w2v_score_sentence_sg", score_sg);
    replay("w2v_score_sentence_cbow", score_cbow);
    config();
    refusal();
    layout();
}
