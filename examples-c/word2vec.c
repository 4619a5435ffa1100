/*
 * word2vec [OPTION...] FILE [QUERY...]: trains word vectors on a text file or loads them, saves
 * them, and prints neighbours and analogies. `word2vec -h` lists the options.
 */

#define _XOPEN_SOURCE 700

#include <string.h>

#include <lanekit/word2vec.h>

#include "example.h"
#include "word2vec-command.h"
#include "word2vec-progress.h"

enum { NEIGHBOURS = 5, SAMPLES = 8 };

/* Returns NULL after Ctrl-C. */
static LkWord2Vec *train(LkWord2VecOptions options, const char *corpus)
{
    static Bar bar; /* The model keeps its address. */
    options.progress = show_progress;
    options.progress_context = &bar;

    LkWord2Vec *model = NULL;
    LkStatus status = lk_word2vec_new(&options, corpus, &model);
    erase_bar(&bar);
    if (status == LK_OK) {
        printf("  %zu words of %u floats, %s, workers: %u\n", lk_word2vec_word_count(model),
               options.vector_size, options.skip_gram ? "skip-gram" : "CBOW", options.workers);
        status = lk_word2vec_train(model, corpus);
        erase_bar(&bar);
    }
    if (status == LK_CANCELLED) {
        lk_word2vec_free(model);
        return NULL;
    }
    check(status);
    return model;
}

static LkWord2Vec *load(const char *path, LkWord2VecFormat format)
{
    LkWord2Vec *model;
    check(lk_word2vec_load(path, format, &model));
    printf("  %zu words of %zu floats\n", lk_word2vec_word_count(model),
           lk_word2vec_vector_size(model));
    return model;
}

static void print_words(const LkWord2Vec *model, const LkWord2VecNeighbour *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf(" %s (%.2f)", lk_word2vec_word(model, words[i].word), words[i].similarity);
    putchar('\n');
}

static void print_neighbours(const LkWord2Vec *model, const char *word)
{
    LkWord2VecNeighbour nearest[NEIGHBOURS];
    size_t found;
    check(lk_word2vec_nearest_to_text(model, word, nearest, NEIGHBOURS, &found));
    printf("  %s:", word);
    print_words(model, nearest, found);
}

static void print_analogy(const LkWord2Vec *model, uint32_t a, uint32_t b, uint32_t c)
{
    LkWord2VecNeighbour nearest[NEIGHBOURS];
    size_t found;
    check(lk_word2vec_analogy(model, a, b, c, nearest, NEIGHBOURS, &found));
    printf("  %s is to %s as %s is to:", lk_word2vec_word(model, a), lk_word2vec_word(model, b),
           lk_word2vec_word(model, c));
    print_words(model, nearest, found);
}

/* Words are numbered by falling count, so these come from the best-trained quarter. */
static void print_samples(const LkWord2Vec *model)
{
    size_t words = lk_word2vec_word_count(model), step = words / (4 * SAMPLES) + 1;
    for (size_t sample = 1; sample <= SAMPLES && sample * step <= words; sample++)
        print_neighbours(model, lk_word2vec_word(model, (uint32_t)(sample * step - 1)));
}

/*
 * Answers WORD or A:B:C, or says why not. A known word may itself have colons. A model with n-grams
 * also answers for a WORD that it does not know.
 */
static bool answer(const LkWord2Vec *model, char *query)
{
    uint32_t words[3];
    char *b = strchr(query, ':'), *c = b ? strchr(b + 1, ':') : NULL;
    if (lk_word2vec_find(model, query, words) == LK_OK || (!c && lk_word2vec_bucket_count(model))) {
        print_neighbours(model, query);
        return true;
    }
    if (!c) {
        fprintf(stderr, "\"%s\" is neither in the vocabulary nor of the form A:B:C\n", query);
        return false;
    }
    *b = *c = '\0';
    const char *parts[] = {query, b + 1, c + 1};
    for (int i = 0; i < 3; i++) {
        if (lk_word2vec_find(model, parts[i], &words[i]) != LK_OK) {
            fprintf(stderr, "\"%s\" is not in the vocabulary\n", parts[i]);
            return false;
        }
    }
    print_analogy(model, words[0], words[1], words[2]);
    return true;
}

int main(int argc, char **argv)
{
    Command command = read_command(argc, argv);
    setvbuf(stdout, NULL, _IOLBF, 0);
    print_back_end("word2vec");

    LkWord2Vec *model = command.load ? load(command.input, command.input_format) : NULL;
    /* From here on Ctrl-C cancels training, and lets a save finish. */
    catch_interrupt();
    if (!model && !(model = train(command.options, command.input))) {
        fputs("\ncancelled; nothing was saved\n", stderr);
        raise(SIGINT); /* Tells a calling script to stop too. */
        return EXIT_FAILURE;
    }

    bool ok = true;
    if (command.output) {
        ok = lk_word2vec_save(model, command.output, command.output_format) == LK_OK;
        if (ok)
            printf("  saved to %s\n", command.output);
        else
            fprintf(stderr, "%s\n", lk_last_error());
    }
    if (!*command.queries)
        print_samples(model);
    for (char **query = command.queries; *query && !interrupted; query++)
        ok &= answer(model, *query);

    lk_word2vec_free(model);
    if (interrupted)
        raise(SIGINT);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
