/* ffm.h. The labels of xor.ffm are the XOR of its two fields, which only the pair terms can fit.
 * prices.ffm has the same entries, with labels for a regression. */

#include <math.h>
#include <stddef.h>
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
    CHECK(options.workers == 0 && options.patience == 1 && options.buffer_size == 256 << 20);
    CHECK(options.objective == LK_FFM_CLASSIFICATION && options.metric == LK_FFM_LOSS);
    CHECK(options.validation_fraction == 0 && options.min_count == 1 && sizeof options == 80);
    return options;
}

/* A program that was built on the first header has options that end before `buffer_size`. */
static void first_options(void) {
    const size_t size = offsetof(LkFfmOptions, buffer_size);
    LkFfmOptions *first = blank(1, sizeof *first), all, want = default_options();
    CHECK(CALL(lk_ffm_options_init)(first, size) == LK_OK && first->struct_size == 56);
    first->patience = want.patience = 7;
    LkFfm *model;
    CHECK(CALL(lk_ffm_new)(first, &model) == LK_OK);
    CHECK(CALL(lk_ffm_get_options)(model, &all, sizeof all) == LK_OK);
    CHECK(memcmp(&all, &want, sizeof all) == 0);
    CHECK(CALL(lk_ffm_get_options)(model, first, size) == LK_OK && first->patience == 7);
    CHECK(is_blank(&first->buffer_size, sizeof *first - size));
    CALL(lk_ffm_free)(model);
}

static void temporary_path(char path[FILENAME_MAX], const char *name) {
    CHECK(getenv("TMPDIR") != NULL);
    snprintf(path, FILENAME_MAX, "%s/%s", getenv("TMPDIR"), name);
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
    CHECK(last.validation_auc == 1 && 0 < last.validation_rmse && last.validation_rmse < 0.1);
    CHECK(CALL(lk_ffm_fit_file)(model, "xor.ffm", NULL, cancel, NULL) == LK_CANCELLED);
    check_refused(LK_CANCELLED, "cancelled");
    check_same(model, from_arrays);
    CALL(lk_ffm_free)(model);
}

static void save_and_load(const LkFfm *model) {
    char path[FILENAME_MAX];
    temporary_path(path, "xor.safetensors");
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
    CHECK(isnan(last.validation_auc) && isnan(last.validation_rmse));
}

static const float *predictions(const LkFfm *model) {
    LkFfmExamples examples = xor_examples();
    float *results = blank(EXAMPLES, sizeof *results);
    CHECK(CALL(lk_ffm_predict)(model, &examples, results) == LK_OK);
    return results;
}

/* Checks the lines that are written for a file with the entries of xor.ffm. */
static LkFfmScores predict_file(const LkFfm *model, const char *data) {
    char path[FILENAME_MAX];
    temporary_path(path, "predictions.txt");
    LkFfmScores scores;
    CHECK(CALL(lk_ffm_predict_file)(model, data, path, &scores, NULL, NULL) == LK_OK);
    FILE *file = fopen(path, "r");
    const float *want = predictions(model);
    for (int i = 0; i < EXAMPLES; i++) {
        float got;
        CHECK(fscanf(file, "%f\n", &got) == 1 && got == want[i]);
    }
    CHECK(fgetc(file) == EOF && fclose(file) == 0);
    return scores;
}

static void score_a_file(const LkFfm *model) {
    const float *p = predictions(model);
    double loss = -log((1 - p[0]) * p[1] * p[2] * (1 - p[3])) / EXAMPLES;
    LkFfmScores scores = predict_file(model, "xor.ffm");
    CHECK(fabs(scores.loss - loss) < 1e-6 && scores.auc == 1);
}

static void regression(void) {
    LkFfmData *data;
    LkFfmExamples prices;
    CHECK(CALL(lk_ffm_data_read)("prices.ffm", &data, &prices) == LK_MALFORMED_FILE);
    check_refused(LK_MALFORMED_FILE, "line 1");
    CHECK(CALL(lk_ffm_data_read_for)("prices.ffm", LK_FFM_REGRESSION, &data, &prices) == LK_OK);
    CHECK(prices.count == EXAMPLES && HOLDS(float, prices.labels, 1e6f, 3e6f, 3e6f, -1e6f));

    LkFfm *model = new_model();
    LkFfmOptions options;
    CHECK(CALL(lk_ffm_get_options)(model, &options, sizeof options) == LK_OK);
    options.objective = LK_FFM_REGRESSION;
    CHECK(CALL(lk_ffm_set_options)(model, &options) == LK_OK);
    CHECK(CALL(lk_ffm_fit)(model, &prices, NULL, NULL, NULL) == LK_OK);
    const float *got = predictions(model);
    double loss = 0;
    for (int i = 0; i < EXAMPLES; i++) {
        loss += pow(got[i] - prices.labels[i], 2) / EXAMPLES;
    }
    LkFfmScores scores = predict_file(model, "prices.ffm");
    CHECK(sqrt(loss) < 2e4 && fabs(scores.rmse - sqrt(loss)) < 1 && isnan(scores.auc));
    CHECK(fabs(sqrt(scores.loss) - sqrt(loss)) < 1);

    options.objective = LK_FFM_CLASSIFICATION;
    CHECK(CALL(lk_ffm_set_options)(model, &options) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`objective`");
    CALL(lk_ffm_free)(model);
    CALL(lk_ffm_data_free)(data);
}

/* The model learns from arrays what its checkpoint learns from the file. */
static void continue_fitting(void) {
    LkFfm *model = new_model(), *loaded;
    LkFfmExamples all = xor_examples(), half = all;
    half.count /= 2;
    CHECK(CALL(lk_ffm_partial_fit)(model, &half, NULL, 2, NULL, NULL) == LK_OK);
    CHECK(CALL(lk_ffm_feature_count)(model) == 3 && CALL(lk_ffm_epoch_count)(model) == 2);
    char path[FILENAME_MAX];
    temporary_path(path, "checkpoint.safetensors");
    CHECK(CALL(lk_ffm_save_checkpoint)(model, path) == LK_OK);
    CHECK(CALL(lk_ffm_load)(path, &loaded) == LK_OK);

    CHECK(CALL(lk_ffm_partial_fit)(model, &all, NULL, 1, cancel, NULL) == LK_CANCELLED);
    check_refused(LK_CANCELLED, "cancelled");
    CHECK(CALL(lk_ffm_partial_fit)(model, &all, NULL, EPOCHS - 2, NULL, NULL) == LK_OK);
    CHECK(CALL(lk_ffm_partial_fit_file)(loaded, "xor.ffm", NULL, EPOCHS - 2, NULL, NULL) == LK_OK);
    check_same(loaded, model);
    CALL(lk_ffm_free)(loaded);
    CALL(lk_ffm_free)(model);
}

void test_ffm(void) {
    read_file();
    LkFfm *model = new_model();
    fit_to_arrays(model);
    fit_to_file(model);
    save_and_load(model);
    score_a_file(model);
    CALL(lk_ffm_free)(model);
    first_options();
    regression();
    continue_fitting();
}
