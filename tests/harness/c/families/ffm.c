/* ffm.h. The labels of xor.ffm are the XOR of its two fields, which only the pair terms can fit. */

#include <math.h>
#include <stdlib.h>

#include <lanekit/ffm.h>

#include "harness.h"

enum { EXAMPLES = 4, ENTRIES = 8, EPOCHS = 500 };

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
    CHECK(got.count == EXAMPLES && got.weights == NULL);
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
    CHECK(options.workers == 0 && options.patience == 1 && sizeof options == 56);
    return options;
}

/* An LkFfmProgressFn that keeps the latest report in `context`. */
static int32_t keep(void *context, const LkFfmProgress *progress) {
    LkFfmProgress *last = context;
    CHECK(progress->epoch == last->epoch + last->epoch_done);
    *last = *progress;
    return 0;
}

static int32_t cancel(void *context, const LkFfmProgress *progress) {
    CHECK(context == NULL && progress->epoch == 0);
    return 1;
}

static LkFfm *new_model(void) {
    LkFfmOptions options = default_options();
    options.epochs = EPOCHS;
    options.patience = 20;
    LkFfm *model;
    CHECK(CALL(lk_ffm_new)(&options, &model) == LK_OK);
    return model;
}

/* Checks a model that has learnt xor.ffm, and returns its probabilities for `xor_examples`. */
static const float *check_model(const LkFfm *model) {
    CHECK(CALL(lk_ffm_field_count)(model) == 2 && CALL(lk_ffm_feature_count)(model) == 4);
    CHECK(CALL(lk_ffm_epoch_count)(model) == EPOCHS);
    LkFfmOptions options;
    CHECK(CALL(lk_ffm_get_options)(model, &options, sizeof options) == LK_OK);
    CHECK(options.epochs == EPOCHS && options.patience == 20 && options.latent_dim == 20);

    LkFfmExamples examples = xor_examples();
    float *probabilities = blank(++examples.count, sizeof *probabilities);
    CHECK(CALL(lk_ffm_predict)(model, &examples, probabilities) == LK_OK);
    for (int i = 0; i < EXAMPLES; i++) {
        CHECK(fabsf(probabilities[i] - examples.labels[i]) < 0.1f);
    }
    /* Half of the labels are 1, and the intercept stays near their odds. */
    CHECK(probabilities[EXAMPLES] > 0.45f && probabilities[EXAMPLES] < 0.55f);
    return probabilities;
}

static void check_same(const LkFfm *a, const LkFfm *b) {
    CHECK(memcmp(check_model(a), check_model(b), EXAMPLES * sizeof(float)) == 0);
}

static void fit_to_file(const LkFfm *from_arrays) {
    LkFfm *model = new_model();
    LkFfmProgress last = {0};
    CHECK(CALL(lk_ffm_fit_file)(model, "xor.ffm", "xor.ffm", keep, &last) == LK_OK);
    CHECK(last.epoch == EPOCHS - 1 && last.epoch_done == 1 && last.seconds > 0);
    CHECK(last.examples_done == EPOCHS * EXAMPLES && last.examples_total == last.examples_done);
    CHECK(0 < last.validation_loss && last.validation_loss < last.loss && last.loss < 0.1);
    CHECK(CALL(lk_ffm_fit_file)(model, "xor.ffm", NULL, cancel, NULL) == LK_CANCELLED);
    check_refused(LK_CANCELLED, "cancelled");
    check_same(model, from_arrays);
    CALL(lk_ffm_free)(model);
}

static void save_and_load(const LkFfm *model) {
    char path[FILENAME_MAX];
    CHECK(getenv("TMPDIR") != NULL);
    snprintf(path, sizeof path, "%s/xor.safetensors", getenv("TMPDIR"));
    LkFfm *loaded;
    CHECK(CALL(lk_ffm_save)(model, path) == LK_OK);
    CHECK(CALL(lk_ffm_load)("xor.ffm", &loaded) == LK_MALFORMED_FILE);
    check_refused(LK_MALFORMED_FILE, "xor.ffm");
    CHECK(CALL(lk_ffm_load)(path, &loaded) == LK_OK);
    check_same(loaded, model);
    CALL(lk_ffm_free)(loaded);
}

static void fit_to_arrays(LkFfm *model) {
    LkFfmExamples examples = xor_examples();
    float *probabilities = blank(EXAMPLES, sizeof *probabilities);
    CHECK(CALL(lk_ffm_predict)(model, &examples, probabilities) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`model`");
    CHECK(is_blank(probabilities, EXAMPLES * sizeof *probabilities));

    examples.weights = PLACE(float, 1, 1, 1, -1);
    CHECK(CALL(lk_ffm_fit)(model, &examples, NULL, NULL, NULL) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`weights[3]`");

    LkFfmProgress last = {0};
    examples.weights = PLACE(float, 1, 1, 1, 1);
    CHECK(CALL(lk_ffm_fit)(model, &examples, NULL, keep, &last) == LK_OK);
    CHECK(last.epoch == EPOCHS - 1 && isnan(last.validation_loss));
}

void test_ffm(void) {
    read_file();
    LkFfm *model = new_model();
    fit_to_arrays(model);
    fit_to_file(model);
    save_and_load(model);
    CALL(lk_ffm_free)(model);
}
