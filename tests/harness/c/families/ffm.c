/* ffm.h. The labels of xor.ffm are the XOR of its two fields, which only the pair terms can fit. */

#include <math.h>

#include <lanekit/ffm.h>

#include "harness.h"

enum { EXAMPLES = 4, ENTRIES = 8 };

/* The content of xor.ffm, and then an example with a feature that the file lacks. */
static LkFfmExamples xor_examples(void) {
    return (LkFfmExamples){
        .count = EXAMPLES,
        .offsets = PLACE(size_t, 0, 2, 4, 6, 8, 9),
        .fields = PLACE(uint32_t, 0, 1, 0, 1, 0, 1, 0, 1, 0),
        .features = PLACE(uint32_t, 0, 2, 0, 3, 1, 2, 1, 3, 4),
        .values = PLACE(float, 1, 2, 1, 2, 1, 2, 1, 2, 1),
        .labels = PLACE(float, 0, 1, 1, 0),
    };
}

static void read_file(void) {
    LkFfmData *data;
    LkFfmExamples got, want = xor_examples();
    CHECK(CALL(lk_ffm_data_read)("xor.ffm", &data, &got) == LK_OK);
    CHECK(got.count == EXAMPLES);
    CHECK(memcmp(got.offsets, want.offsets, (EXAMPLES + 1) * sizeof *got.offsets) == 0);
    CHECK(memcmp(got.fields, want.fields, ENTRIES * sizeof *got.fields) == 0);
    CHECK(memcmp(got.features, want.features, ENTRIES * sizeof *got.features) == 0);
    CHECK(memcmp(got.values, want.values, ENTRIES * sizeof *got.values) == 0);
    CHECK(memcmp(got.labels, want.labels, EXAMPLES * sizeof *got.labels) == 0);
    CALL(lk_ffm_data_free)(data);
}

static LkFfmOptions default_options(void) {
    LkFfmOptions options;
    CHECK(CALL(lk_ffm_options_init)(&options, sizeof options) == LK_OK);
    CHECK(options.struct_size == sizeof options && options.seed == 1);
    CHECK(options.memory_limit == UINT64_C(8) << 30);
    CHECK(options.latent_dim == 20 && options.epochs == 5 && options.learning_rate == 0.1f);
    CHECK(options.lambda_linear == 0.0001f && options.lambda_latent == 0.0001f);
    CHECK(options.normalize == 1 && options.shuffle == 1);
    return options;
}

static void fit_and_predict(void) {
    LkFfmOptions options = default_options();
    options.epochs = 500;
    LkFfm *model;
    CHECK(CALL(lk_ffm_new)(&options, &model) == LK_OK);
    LkFfmExamples examples = xor_examples();
    float *probabilities = blank(EXAMPLES + 1, sizeof *probabilities);

    CHECK(CALL(lk_ffm_predict)(model, &examples, probabilities) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`model`");
    CHECK(is_blank(probabilities, EXAMPLES * sizeof *probabilities));

    CHECK(CALL(lk_ffm_fit)(model, &examples) == LK_OK);
    examples.count++;
    CHECK(CALL(lk_ffm_predict)(model, &examples, probabilities) == LK_OK);
    for (int i = 0; i < EXAMPLES; i++) {
        CHECK(fabsf(probabilities[i] - examples.labels[i]) < 0.1f);
    }
    CHECK(probabilities[EXAMPLES] == 0.5f);
    CALL(lk_ffm_free)(model);
}

void test_ffm(void) {
    read_file();
    fit_and_predict();
}
