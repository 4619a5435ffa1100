/*
 * ffm FILE [MODEL]: fits a field-aware factorization machine to a libffm file, and prints its AUC
 * and log-loss on every fifth example, which it held out. Another tenth tells it when to stop.
 * With MODEL, it saves the model there, and predicts with what it loads again.
 */

#include <math.h>
#include <string.h>

#include <lanekit/ffm.h>

#include "example.h"

enum { PATIENCE = 3 };

typedef enum { TRAINING, VALIDATION, HELD_OUT } Part;

typedef struct {
    float probability, label;
} Prediction;

static int by_probability(const void *left, const void *right)
{
    const Prediction *a = left, *b = right;
    return (a->probability > b->probability) - (a->probability < b->probability);
}

/* The share of pairs of a positive and a negative that are ranked right. A tie counts half. */
static double area_under_curve(Prediction *all, size_t count)
{
    double right = 0, positives = 0, negatives = 0;
    qsort(all, count, sizeof *all, by_probability);
    for (size_t start = 0, end = 0; start < count; start = end) {
        double tied_positives = 0;
        do
            tied_positives += all[end++].label;
        while (end < count && all[end].probability == all[start].probability);
        double tied_negatives = (double)(end - start) - tied_positives;
        right += tied_positives * (negatives + tied_negatives / 2);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    if (positives == 0 || negatives == 0)
        fail("ffm: the held-out examples all have the same label");
    return right / (positives * negatives);
}

/* In nats. */
static double log_loss(const Prediction *all, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum -= log(fmax(all[i].label ? all[i].probability : 1.0 - all[i].probability, 1e-15));
    return sum / (double)count;
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        fail("ffm: out of memory");
    return memory;
}

/* A copy of the examples of one part. The parts take turns, because the file may be sorted. */
static LkFfmExamples part_of(const LkFfmExamples *all, Part part)
{
    size_t entries = all->offsets[all->count], count = 0;
    size_t *offsets = allocate(all->count + 1, sizeof *offsets);
    uint32_t *fields = allocate(entries, sizeof *fields);
    uint32_t *features = allocate(entries, sizeof *features);
    float *values = allocate(entries, sizeof *values);
    float *labels = allocate(all->count, sizeof *labels);
    for (size_t i = 0; i < all->count; i++) {
        if (part != (i % 5 == 4 ? HELD_OUT : i % 10 == 7 ? VALIDATION : TRAINING))
            continue;
        size_t from = all->offsets[i], length = all->offsets[i + 1] - from, to = offsets[count];
        memcpy(fields + to, all->fields + from, length * sizeof *fields);
        memcpy(features + to, all->features + from, length * sizeof *features);
        memcpy(values + to, all->values + from, length * sizeof *values);
        labels[count] = all->labels[i];
        offsets[++count] = to + length;
    }
    return (LkFfmExamples){count, offsets, fields, features, values, labels, .weights = NULL};
}

static void free_part(const LkFfmExamples *part)
{
    free((void *)part->offsets);
    free((void *)part->fields);
    free((void *)part->features);
    free((void *)part->values);
    free((void *)part->labels);
}

/* An LkFfmProgressFn, whose context is a stream. Any result but 0 would cancel. */
static int32_t print_epoch(void *stream, const LkFfmProgress *progress)
{
    if (progress->epoch_done)
        fprintf(stream, "  epoch %u: log-loss %.4f, in validation %.4f\n", progress->epoch + 1,
                progress->loss, progress->validation_loss);
    return 0;
}

static LkFfm *fit(const LkFfmExamples *training, const LkFfmExamples *validation)
{
    LkFfmOptions options;
    LkFfm *model;
    check(lk_ffm_options_init(&options, sizeof options));
    options.epochs = epochs(options.epochs);
    options.patience = PATIENCE;
    check(lk_ffm_new(&options, &model));
    check(lk_ffm_fit(model, training, validation, print_epoch, stdout));
    printf("  trained on %zu examples, and kept epoch %u\n", training->count,
           lk_ffm_epoch_count(model));
    return model;
}

static void report(const LkFfm *model, const LkFfmExamples *examples)
{
    size_t count = examples->count;
    float *probabilities = allocate(count, sizeof *probabilities);
    Prediction *predictions = allocate(count, sizeof *predictions);
    check(lk_ffm_predict(model, examples, probabilities));
    for (size_t i = 0; i < count; i++)
        predictions[i] = (Prediction){probabilities[i], examples->labels[i]};
    double auc = area_under_curve(predictions, count), loss = log_loss(predictions, count);
    printf("  on %zu held out: AUC %.4f, log-loss %.4f\n", count, auc, loss);
    free(predictions);
    free(probabilities);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        fail("usage: ffm FILE [MODEL]");
    print_back_end("ffm");

    LkFfmData *data;
    LkFfmExamples all;
    check(lk_ffm_data_read(argv[1], &data, &all));
    if (all.count < 10 || !all.labels)
        fail("ffm: the file needs at least 10 examples, with labels");
    LkFfmExamples training = part_of(&all, TRAINING), validation = part_of(&all, VALIDATION);
    LkFfmExamples held_out = part_of(&all, HELD_OUT);
    lk_ffm_data_free(data);

    LkFfm *model = fit(&training, &validation);
    if (argc == 3) {
        check(lk_ffm_save(model, argv[2]));
        lk_ffm_free(model);
        check(lk_ffm_load(argv[2], &model));
        printf("  saved and loaded %s: %zu features in %zu fields\n", argv[2],
               lk_ffm_feature_count(model), lk_ffm_field_count(model));
    }
    report(model, &held_out);

    lk_ffm_free(model);
    free_part(&training);
    free_part(&validation);
    free_part(&held_out);
    return 0;
}
