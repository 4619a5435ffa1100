/* ffm.h */

#include <lanekit/ffm.h>

#include "probe.h"

enum { FIELDS = 3 };

/* Examples of equally many entries, whose features all differ. */
typedef struct {
    size_t count, entries;
    uint32_t dim;
} Data;

static const Data TINY = {4, 3, 4};

static Data any_data(size_t least) {
    static const uint32_t dims[] = {1, 6, 11, 16, 20, 32, 37};
    size_t count = extent(least, 20000), entries = extent(least, 20000);
    uint32_t dim = dims[any("dim", count + entries > 1000 ? 2 : 7)];
    /* Neither the product nor the model grows with both. */
    return (Data){entries > 1000 ? 2 : count, count > 1000 ? 2 : entries, dim};
}

static const LkFfmOptions *options_for(Data data) {
    LkFfmOptions options;
    lk_ffm_options_init(&options, sizeof options);
    options.latent_dim = spoil("latent_dim") ? 0 : data.dim;
    options.workers = spoil("workers") ? 1025 : workers();
    options.epochs = 2;
    return options_of(&options, sizeof options);
}

static const LkFfmExamples *examples(const char *name, Role role, Data data, bool labelled) {
    if (role & OPTIONAL && is_absent(name)) {
        return NULL;
    }
    size_t entries = data.count * data.entries, first = skipped(1);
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
        .features = (uint32_t *)indices("features", entries, 0, entries, false) - first,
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
            fprintf(file, " %zu:%zu:0.5", j % FIELDS, i * data.entries + j);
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

static void use_and_free(LkFfm *model) {
    lk_ffm_predict(model, examples("examples", IN, TINY, false),
                   output("probabilities", TINY.count));
    lk_ffm_free(model);
}

EXPORT(lk_ffm_options_init, HOT) { FILLS_OPTIONS(LkFfmOptions); }

EXPORT(lk_ffm_get_options, HOT) {
    LkFfm *model = new_model(TINY);
    FILLS_OPTIONS(LkFfmOptions, handle("model", model));
    lk_ffm_free(model);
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
    Data data = any_data(1);
    LkFfm *model = new_model(data);
    STATUS(handle("model", model), examples("examples", IN, data, true),
           examples("validation", IN | OPTIONAL, data, true), NULL, nowhere());
    use_and_free(model);
}

EXPORT(lk_ffm_fit_file, SLOW) {
    Data data = any_data(1);
    write_examples(data);
    LkFfm *model = new_model(data);
    STATUS(handle("model", model), text("path", "examples.ffm"),
           COPY("validation_path", IN | OPTIONAL, "examples.ffm", sizeof "examples.ffm"), NULL,
           nowhere());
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

#define QUERY(name) \
    EXPORT(name, HOT) { \
        LkFfm *model = fitted(TINY); \
        NUMBER(0, handle("model", model)); \
        lk_ffm_free(model); \
    }

QUERY(lk_ffm_field_count)
QUERY(lk_ffm_feature_count)
QUERY(lk_ffm_epoch_count)

EXPORT(lk_ffm_save, SLOW) {
    LkFfm *model = fitted(any_data(1)), *unready = new_model(TINY), *loaded;
    STATUS(ready("model", model, unready), text("path", "model"));
    CHECK(lk_ffm_load("model", &loaded) == LK_OK);
    use_and_free(loaded);
    lk_ffm_free(model);
    lk_ffm_free(unready);
}

EXPORT(lk_ffm_load, SLOW) {
    LkFfm *model = fitted(any_data(1)), **place;
    lk_ffm_save(model, "model");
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

EXPORT(lk_ffm_data_free, PLAIN) {
    LkFfmData *data = NULL;
    if (choice(2)) {
        write_examples(TINY);
        lk_ffm_data_read("examples.ffm", &data, &(LkFfmExamples){0});
    }
    VOID(data);
}
