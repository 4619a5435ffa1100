/*
 * embed rank WEIGHTS TOKENS: ranks the sentences of TOKENS by their similarity to the first.
 * embed vectors WEIGHTS TOKENS: prints the embedding of each sentence on a line.
 *
 * prepare.py writes both files.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <lanekit/simd7.h>

#include "bert.h"
#include "sentences.h"

typedef struct {
    Bert *bert;
    Sentences sentences;
    const char *path; /* Of the sentences. */
} Job;

typedef struct {
    size_t index;
    float similarity;
} Match;

static void stop(const char *message)
{
    fprintf(stderr, "embed: %s\n", message);
    exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        stop("out of memory");
    return memory;
}

static void embed(const Job *job, size_t index, float *embedding)
{
    const Sentence *sentence = &job->sentences.items[index];
    Failure failure;
    if (!bert_embed(job->bert, sentence->tokens, sentence->token_count, embedding, &failure)) {
        fprintf(stderr, "embed: %s, line %zu: %s\n", job->path, index + 1, failure.message);
        exit(EXIT_FAILURE);
    }
}

static void print_vectors(const Job *job)
{
    size_t width = bert_width(job->bert);
    float *embedding = allocate(width, sizeof *embedding);
    for (size_t i = 0; i < job->sentences.count; i++) {
        embed(job, i, embedding);
        for (size_t j = 0; j < width; j++)
            printf("%.9g%c", embedding[j], j + 1 < width ? ' ' : '\n');
    }
    free(embedding);
}

/* The most similar first, and equals in the order of the file. */
static int by_rank(const void *left, const void *right)
{
    const Match *a = left, *b = right;
    if (a->similarity != b->similarity)
        return a->similarity > b->similarity ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void print_ranking(const Job *job)
{
    size_t width = bert_width(job->bert), count = job->sentences.count - 1;
    if (count == 0)
        stop("there is a query, but no sentence to rank");
    float *query = allocate(width, sizeof *query), *embedding = allocate(width, sizeof *embedding);
    Match *matches = allocate(count, sizeof *matches);

    embed(job, 0, query);
    for (size_t i = 0; i < count; i++) {
        float distance;
        embed(job, i + 1, embedding);
        SimdCosineDistance32f(query, embedding, width, &distance);
        matches[i] = (Match){i + 1, 1 - distance};
    }
    qsort(matches, count, sizeof *matches, by_rank);

    printf("embed: lanekit %s on %s\n", lk_version(), lk_isa());
    printf("  query: %s\n", job->sentences.items[0].text);
    for (size_t i = 0; i < count; i++)
        printf("  %6.3f %s\n", matches[i].similarity, job->sentences.items[matches[i].index].text);
    free(matches);
    free(embedding);
    free(query);
}

int main(int argc, char **argv)
{
    if (argc != 4 || (strcmp(argv[1], "rank") != 0 && strcmp(argv[1], "vectors") != 0))
        stop("usage: embed rank|vectors WEIGHTS TOKENS");

    Failure failure;
    Job job = {.bert = bert_load(argv[2], &failure), .path = argv[3]};
    if (!job.bert || !sentences_read(&job.sentences, job.path, &failure))
        stop(failure.message);

    if (strcmp(argv[1], "rank") == 0)
        print_ranking(&job);
    else
        print_vectors(&job);
    if (fflush(stdout) != 0 || ferror(stdout))
        stop(strerror(errno));

    sentences_free(&job.sentences);
    bert_free(job.bert);
    return 0;
}
