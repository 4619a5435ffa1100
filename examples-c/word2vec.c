/*
 * word2vec FILE [WORD...]: trains skip-gram vectors on a text file with a sentence per line, and
 * prints the nearest neighbours of each WORD, or else of some words across the vocabulary.
 */

#include <lanekit/word2vec.h>

#include "example.h"

enum { NEIGHBOURS = 5, SAMPLES = 8 };

static void print_neighbours(const LkWord2Vec *model, uint32_t word)
{
    LkWord2VecNeighbour nearest[NEIGHBOURS];
    size_t found;
    check(lk_word2vec_nearest(model, word, nearest, NEIGHBOURS, &found));
    printf("  %s:", lk_word2vec_word(model, word));
    for (size_t i = 0; i < found; i++)
        printf(" %s (%.2f)", lk_word2vec_word(model, nearest[i].word), nearest[i].similarity);
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("usage: word2vec FILE [WORD...]");
    print_back_end("word2vec");

    LkWord2VecOptions options;
    LkWord2Vec *model;
    check(lk_word2vec_options_init(&options, sizeof options));
    options.skip_gram = 1;
    options.epochs = epochs(options.epochs);
    check(lk_word2vec_new(&options, argv[1], &model));
    size_t words = lk_word2vec_word_count(model);
    printf("  %zu words of %zu floats\n", words, lk_word2vec_vector_size(model));
    check(lk_word2vec_train(model, argv[1]));

    int status = EXIT_SUCCESS;
    for (int i = 2; i < argc; i++) {
        uint32_t word;
        if (lk_word2vec_find(model, argv[i], &word) == LK_OK) {
            print_neighbours(model, word);
        } else {
            fprintf(stderr, "%s\n", lk_last_error());
            status = EXIT_FAILURE;
        }
    }
    if (argc == 2) {
        /* Words are numbered by falling count, so these come from the best-trained quarter. */
        size_t step = words / (4 * SAMPLES) + 1;
        for (size_t sample = 1; sample <= SAMPLES && sample * step <= words; sample++)
            print_neighbours(model, (uint32_t)(sample * step - 1));
    }

    lk_word2vec_free(model);
    return status;
}
