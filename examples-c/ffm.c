/*
 * ffm FILE: fits a field-aware factorization machine to a libffm file, and prints its AUC and
 * log-loss on every fifth example, which it held out.
 */

#include <math.h>
#include <string.h>

#include <lanekit/ffm.h>

#include "example.h"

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

/* A copy of every fifth example, or else of the others. */
static LkFfmExamples part_of(const LkFfmExamples *all, int fifths)
{
    size_t entries = all->offsets[all->count], count = 0;
    size_t *offsets = allocate(all->count + 1, sizeof *offsets);
    uint32_t *fields = allocate(entries, sizeof *fields);
    uint32_t *features = allocate(entries, sizeof *features);
    float *values = allocate(entries, sizeof *values);
    float *labels = allocate(all->count, sizeof *labels);
    for (size_t i = 0; i < all->count; i++) {
        if ((i % 5 == 4) != fifths)
            continue;
        size_t from = all->offsets[i], length = all->offsets[i + 1] - from, to = offsets[count];
        memcpy(fields + to, all->fields + from, length * sizeof *fields);
        memcpy(features + to, all->features + from, length * sizeof *features);
        memcpy(values + to, all->values + from, length * sizeof *values);
        labels[count] = all->labels[i];
        offsets[++count] = to + length;
    }
    return (LkFfmExamples){count, offsets, fields, features, values, labels};
}

static void free_part(const LkFfmExamples *part)
{
    free((void *)part->offsets);
    free((void *)part->fields);
    free((void *)part->features);
    free((void *)part->values);
    free((void *)part->labels);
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
    if (argc != 2)
        fail("usage: ffm FILE");
    print_back_end("ffm");

    LkFfmData *data;
    LkFfmExamples all;
    check(lk_ffm_data_read(argv[1], &data, &all));
    if (all.count < 10)
        fail("ffm: the file needs at least 10 examples");
    LkFfmExamples training = part_of(&all, 0), held_out = part_of(&all, 1);
    lk_ffm_data_free(data);

    LkFfmOptions options;
    LkFfm *model;
    check(lk_ffm_options_init(&options, sizeof options));
    options.epochs = epochs(options.epochs);
    check(lk_ffm_new(&options, &model));
    check(lk_ffm_fit(model, &training));
    printf("  trained on %zu examples\n", training.count);
    report(model, &held_out);

    lk_ffm_free(model);
    free_part(&training);
    free_part(&held_out);
    return 0;
}
