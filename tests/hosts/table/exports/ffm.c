/* ffm.h */

#include <stddef.h>

#include <lanekit/ffm.h>

#include "probe.h"

enum { FIELDS = 3 };

/* The size of the options in their first release. */
#define FIRST_BYTES offsetof(LkFfmOptions, buffer_size)

/* Examples of equally many entries, and how they are fitted. */
typedef struct {
    size_t count, entries;
    uint32_t dim;
    /* Whether the fit takes the routes that the defaults do not: it counts its features, holds
     * examples out, watches another metric, and sends a large file through the temporary cache. */
    bool unusual;
    bool regression;
} Data;

static const Data TINY = {4, 3, 4};

/* What a LARGE trial makes of the number of examples, and of the entries of each. */
typedef struct {
    size_t count, entries;
} Large;

/* A test of shortage repeats a call for each of its hundreds of allocations. So only some probes
 * are large enough to show an array that grows with the examples, or with their entries. The others
 * share that code, and are just too large for the least `buffer_size`. */
static const Large FULL = {20000, 20000}, LONG_EXAMPLES = {1500, 20000}, MODEST = {1500, 3000};

static Data sized_data(size_t least, Large large) {
    static const uint32_t dims[] = {1, 6, 11, 16, 20, 32, 37};
    size_t count = extent(least, large.count), entries = extent(least, large.entries);
    uint32_t dim = dims[any("dim", count + entries > 1000 ? 2 : 7)];
    /* Neither the product nor the model grows with both. */
    return (Data){entries > 1000 ? 2 : count, count > 1000 ? 2 : entries, dim};
}

static Data any_data(size_t least) {
    return sized_data(least, FULL);
}

static Data any_fit(bool unusual, Large large) {
    Data data = sized_data(1, large);
    data.unusual = unusual;
    data.regression = data.unusual && any("regression", 2);
    return data;
}

/* Usually all features differ. In an unusual fit some occur again, and so reach `min_count`. */
static size_t distinct_features(Data data) {
    size_t entries = data.count * data.entries;
    return data.unusual ? entries - entries / 3 : entries;
}

static const LkFfmOptions *options_for(Data data) {
    LkFfmOptions options;
    lk_ffm_options_init(&options, sizeof options);
    options.latent_dim = spoil("latent_dim") ? 0 : data.dim;
    options.workers = spoil("workers") ? 1025 : workers();
    options.epochs = 2;
    if (data.unusual) {
        options.buffer_size = 1 << 16;
        options.metric = data.regression || data.count == 1 ? LK_FFM_RMSE : LK_FFM_AUC;
        options.validation_fraction = 0.25f;
        options.min_count = data.count * data.entries < 3 ? 1 : 2;
    }
    options.objective =
        known("objective", data.regression ? LK_FFM_REGRESSION : LK_FFM_CLASSIFICATION);
    options.metric = known("metric", options.metric);
    options.buffer_size = spoil("buffer_size") ? (1 << 16) - 1 : options.buffer_size;
    options.validation_fraction = spoil("validation_fraction")   ? 1
                                  : spoil("validation_fraction") ? NAN
                                                                 : options.validation_fraction;
    options.min_count = spoil("min_count") ? 0 : options.min_count;
    return grown_options_of(&options, sizeof options, FIRST_BYTES);
}

static const LkFfmExamples *examples(const char *name, Role role, Data data, bool labelled) {
    if (role & OPTIONAL && is_absent(name)) {
        return NULL;
    }
    size_t entries = data.count * data.entries, first = skipped(1);
    size_t features = distinct_features(data);
    size_t *offsets = ROOM(size_t, data.count + 1);
    float *labels = ROOM(float, data.count), *weights = ROOM(float, data.count);
    for (size_t i = 0; i < data.count; i++) {
        offsets[i + 1] = first + (i + 1) * data.entries;
        labels[i] = i % 2;
        weights[i] = 1 + i % 3;
    }
    offsets[0] = spoil("offsets") ? SIZE_MAX : first;
    return ONE(name, role, LkFfmExamples, {
        .count = size("count", data.count),
        .offsets = COPY("offsets", IN, offsets, data.count + 1),
        .fields = (uint32_t *)indices("fields", entries, 0, FIELDS, false) - first,
        .features = (uint32_t *)indices("features", entries, 0, features, false) - first,
        .values = input("values", entries) - first,
        .labels = labelled ? COPY("labels", IN, labels, data.count) : nowhere(),
        .weights = labelled ? COPY("weights", IN | OPTIONAL, weights, data.count) : nowhere(),
    });
}

static void write_examples(Data data) {
    FILE *file = open_file("examples.ffm", "w");
    for (size_t i = 0; i < data.count; i++) {
        fprintf(file, "%zu", i % 2);
        for (size_t j = 0; j < data.entries; j++) {
            size_t feature = (i * data.entries + j) % distinct_features(data);
            fprintf(file, " %zu:%zu:0.5", j % FIELDS, feature);
        }
        fputc('\n', file);
    }
    fclose(file);
}

static LkFfm *new_model(Data data) {
    LkFfm *model;
    CHECK(lk_ffm_new(options_for(data), &model) == LK_OK);
    return model;
}

static LkFfm *fitted(Data data) {
    LkFfm *model = new_model(data);
    CHECK(lk_ffm_fit(model, examples("examples", IN, data, true), NULL, NULL, NULL) == LK_OK);
    return model;
}

/* A model that lacks a field and most features of `data`. An unusual one lacks AdaGrad's sums. */
static LkFfm *begun(Data data) {
    Data first = {4, FIELDS - 1, data.dim, .regression = data.regression};
    write_examples(first);
    LkFfm *model = new_model(first);
    CHECK(lk_ffm_fit_file(model, "examples.ffm", NULL, NULL, NULL) == LK_OK);
    if (data.unusual) {
        CHECK(lk_ffm_save(model, "model") == LK_OK);
        lk_ffm_free(model);
        CHECK(lk_ffm_load("model", &model) == LK_OK);
    }
    CHECK(lk_ffm_set_options(model, options_for(data)) == LK_OK);
    return model;
}

static const char *validation_path(void) {
    return COPY("validation_path", IN | OPTIONAL, "examples.ffm", sizeof "examples.ffm");
}

static void use_and_free(LkFfm *model) {
    size_t counts[] = {lk_ffm_feature_count(model), lk_ffm_epoch_count(model)};
    note(counts, sizeof counts);
    lk_ffm_predict(model, examples("examples", IN, TINY, false),
                   output("probabilities", TINY.count));
    lk_ffm_free(model);
}

EXPORT(lk_ffm_options_init, HOT) { FILLS_GROWN_OPTIONS(LkFfmOptions, FIRST_BYTES); }

EXPORT(lk_ffm_get_options, HOT) {
    LkFfm *model = new_model(TINY);
    FILLS_GROWN_OPTIONS(LkFfmOptions, FIRST_BYTES, handle("model", model));
    lk_ffm_free(model);
}

EXPORT(lk_ffm_set_options, HOT) {
    LkFfm *model = fitted(TINY);
    Data next = TINY;
    next.unusual = true;
    /* A fitted model must keep these two. */
    STATUS(handle("model", model), ({
               next.dim = TINY.dim + spoil("latent_dim");
               next.regression = spoil("objective");
               options_for(next);
           }));
    CHECK(lk_ffm_get_options(model, array("options", OUT, BYTE, sizeof(LkFfmOptions)),
                             sizeof(LkFfmOptions)) == LK_OK);
    use_and_free(model);
}

EXPORT(lk_ffm_new, PLAIN) {
    LkFfm **place;
    STATUS(options_for(TINY), NEW("model", &place));
    lk_ffm_free(*place);
}

EXPORT(lk_ffm_free, PLAIN) {
    LkFfm *model = choice(2) ? fitted(TINY) : NULL;
    VOID(model);
}

EXPORT(lk_ffm_fit, SLOW) {
    bool unusual = choice(2);
    Data data = any_fit(unusual, unusual ? LONG_EXAMPLES : FULL);
    LkFfm *model = new_model(data);
    STATUS(handle("model", model), examples("examples", IN, data, true),
           examples("validation", IN | OPTIONAL, data, true), NULL, nowhere());
    use_and_free(model);
}

EXPORT(lk_ffm_fit_file, SLOW) {
    Data data = any_fit(choice(2), MODEST);
    write_examples(data);
    LkFfm *model = new_model(data);
    STATUS(handle("model", model), text("path", "examples.ffm"), validation_path(), NULL,
           nowhere());
    use_and_free(model);
}

EXPORT(lk_ffm_partial_fit, SLOW) {
    bool unusual = choice(2);
    Data data = any_fit(unusual, unusual ? LONG_EXAMPLES : MODEST);
    LkFfm *model = begun(data);
    STATUS(handle("model", model), examples("examples", IN, data, true),
           examples("validation", IN | OPTIONAL, data, true), spoil("epochs") ? 0 : 1, NULL,
           nowhere());
    use_and_free(model);
}

/* The two probes above take its usual routes between them. */
EXPORT(lk_ffm_partial_fit_file, SLOW) {
    Data data = any_fit(true, MODEST);
    LkFfm *model = begun(data);
    write_examples(data);
    STATUS(handle("model", model), text("path", "examples.ffm"), validation_path(),
           spoil("epochs") ? 0 : 1, NULL, nowhere());
    use_and_free(model);
}

EXPORT(lk_ffm_predict, HOT) {
    Data data = any_data(0);
    LkFfm *model = fitted((Data){2, 20, data.dim}), *unready = new_model(TINY);
    STATUS(ready("model", model, unready), examples("examples", IN, data, false),
           output("probabilities", data.count));
    lk_ffm_free(model);
    lk_ffm_free(unready);
}

EXPORT(lk_ffm_predict_file, SLOW) {
    Data data = sized_data(1, MODEST);
    LkFfm *model = fitted((Data){2, 20, data.dim}), *unready = new_model(TINY);
    write_examples(data);
    STATUS(ready("model", model, unready), text("path", "examples.ffm"),
           text("output_path", "predictions"), ONE("scores", OUT | OPTIONAL, LkFfmScores, {0}),
           NULL, nowhere());
    FILE *file = open_file("predictions", "r");
    size_t lines = 0;
    for (char line[100]; fgets(line, sizeof line, file); lines++) {
        note(line, strlen(line));
    }
    CHECK(fclose(file) == 0 && lines == data.count);
    lk_ffm_free(model);
    lk_ffm_free(unready);
}

#define QUERY(name) \
    EXPORT(name, HOT) { \
        LkFfm *model = fitted(TINY); \
        NUMBER(0, handle("model", model)); \
        lk_ffm_free(model); \
    }

QUERY(lk_ffm_field_count)
QUERY(lk_ffm_feature_count)
QUERY(lk_ffm_epoch_count)

static void probe_saving(__typeof__(lk_ffm_save) *function) {
    LkFfm *model = fitted(any_data(1)), *unready = new_model(TINY), *loaded;
    STATUS(ready("model", model, unready), text("path", "model"));
    CHECK(lk_ffm_load("model", &loaded) == LK_OK);
    use_and_free(loaded);
    lk_ffm_free(model);
    lk_ffm_free(unready);
}

EXPORT(lk_ffm_save, SLOW) { probe_saving(function); }
EXPORT(lk_ffm_save_checkpoint, SLOW) { probe_saving(function); }

EXPORT(lk_ffm_load, SLOW) {
    LkFfm *model = fitted(any_data(1)), **place;
    (choice(2) ? lk_ffm_save_checkpoint : lk_ffm_save)(model, "model");
    lk_ffm_free(model);
    STATUS(text("path", "model"), NEW("model", &place));
    use_and_free(*place);
}

EXPORT(lk_ffm_data_read, SLOW) {
    write_examples(any_data(1));
    LkFfmData **place;
    LkFfmExamples *read;
    STATUS(text("path", "examples.ffm"), NEW("data", &place),
           read = ONE("examples", HANDLES, LkFfmExamples, {0}));
    note(read->features, read->offsets[read->count] * sizeof *read->features);
    lk_ffm_data_free(*place);
}

EXPORT(lk_ffm_data_read_for, SLOW) {
    write_examples(sized_data(1, MODEST));
    LkFfmData **place;
    LkFfmExamples *read;
    STATUS(text("path", "examples.ffm"), known("objective", LK_FFM_REGRESSION), NEW("data", &place),
           read = ONE("examples", HANDLES, LkFfmExamples, {0}));
    note(read->labels, read->count * sizeof *read->labels);
    lk_ffm_data_free(*place);
}

EXPORT(lk_ffm_data_free, PLAIN) {
    LkFfmData *data = NULL;
    if (choice(2)) {
        write_examples(TINY);
        lk_ffm_data_read("examples.ffm", &data, &(LkFfmExamples){0});
    }
    VOID(data);
}
