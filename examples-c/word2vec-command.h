/* The command line of word2vec.c. */

#ifndef WORD2VEC_COMMAND_H
#define WORD2VEC_COMMAND_H

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lanekit/word2vec.h>

#include "example.h"

#define USAGE                                                                                 \
    "usage: word2vec [OPTION...] FILE [WORD | A:B:C]...\n"                                    \
    "Trains on FILE, which has a sentence on each line. Then prints the neighbours of each\n" \
    "WORD, and answers \"A is to B as C is to what?\"\n"                                      \
    "  -c         train CBOW rather than skip-gram\n"                                         \
    "  -s         share negative samples among pairs, for faster skip-gram\n"                 \
    "  -n N       add n-grams of up to N characters, as FastText does; 6 is usual\n"          \
    "  -b N       the rows that n-grams share (default: 2000000)\n"                           \
    "  -j N       workers (default: every usable CPU)\n"                                      \
    "  -d N       floats in a vector (default: 100)\n"                                        \
    "  -e N       epochs (default: 5)\n"                                                      \
    "  -m N       leave out words seen fewer than N times (default: 5)\n"                     \
    "  -o PATH    save the vectors\n"                                                         \
    "  -f FORMAT  save as text (the default), binary, glove or fasttext\n"                    \
    "  -l FORMAT  do not train: FILE holds vectors in that format\n"                          \
    "  -h         print this help"

typedef struct {
    LkWord2VecOptions options;
    bool load;
    const char *input, *output;
    LkWord2VecFormat input_format, output_format;
    char **queries; /* NULL ends them. */
} Command;

static LkWord2VecFormat format_named(const char *name)
{
    if (strcmp(name, "text") == 0)
        return LK_WORD2VEC_TEXT;
    if (strcmp(name, "binary") == 0)
        return LK_WORD2VEC_BINARY;
    if (strcmp(name, "fasttext") == 0)
        return LK_WORD2VEC_FASTTEXT;
    if (strcmp(name, "glove") != 0)
        fail("FORMAT must be text, binary, glove or fasttext, not \"%s\"", name);
    return LK_WORD2VEC_HEADERLESS;
}

/* Refuses a bad output path now, rather than after the training. It changes no file. */
static void check_output(const char *path, const char *input)
{
    struct stat file, source;
    bool writable;
    if (lstat(path, &file) != 0) {
        int probe = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
        writable = probe >= 0 && close(probe) == 0 && unlink(path) == 0;
    } else if (stat(path, &file) != 0) {
        writable = false;
    } else if (S_ISDIR(file.st_mode)) {
        writable = false;
        errno = EISDIR;
    } else if (S_ISREG(file.st_mode)) {
        if (stat(input, &source) == 0 && source.st_dev == file.st_dev &&
            source.st_ino == file.st_ino)
            fail("cannot save to %s: it is the input", path);
        /* Its replacement is written beside it. */
        char *real = realpath(path, NULL);
        writable = real && access(real, W_OK) == 0 && access(dirname(real), W_OK) == 0;
        free(real);
    } else {
        writable = access(path, W_OK) == 0;
    }
    if (!writable)
        fail("cannot save to %s: %s", path, strerror(errno));
}

/* Ends the program if the command line is wrong. */
static Command read_command(int argc, char **argv)
{
    Command command = {.output_format = LK_WORD2VEC_TEXT};
    LkWord2VecOptions *options = &command.options;
    check(lk_word2vec_options_init(options, sizeof *options));
    check(lk_set_num_threads(0));
    options->workers = (uint32_t)lk_get_num_threads();
    options->skip_gram = 1;

    for (int option; (option = getopt(argc, argv, "csn:b:j:d:e:m:o:f:l:h")) != -1;) {
        switch (option) {
        case 'c': options->skip_gram = 0; break;
        case 's': options->share_negatives = 1; break;
        case 'n': options->max_n = number("-n", optarg, 255); break;
        case 'b': options->bucket = number("-b", optarg, INT32_MAX); break;
        case 'j': options->workers = number("-j", optarg, 1024); break;
        case 'd': options->vector_size = number("-d", optarg, 65536); break;
        case 'e': options->epochs = number("-e", optarg, MAX_EPOCHS); break;
        case 'm': options->min_count = number("-m", optarg, UINT32_MAX); break;
        case 'o': command.output = optarg; break;
        case 'f': command.output_format = format_named(optarg); break;
        case 'l': command.input_format = format_named(optarg); command.load = true; break;
        case 'h': puts(USAGE); exit(EXIT_SUCCESS);
        default: fail(USAGE);
        }
    }
    if (options->max_n > 0 && options->max_n < options->min_n)
        options->min_n = options->max_n;
    if (optind == argc)
        fail(USAGE);
    command.input = argv[optind];
    command.queries = &argv[optind + 1];

    /* Where getopt stops at FILE, a later option would be taken for a word after the training. */
    for (char **query = command.queries; *query; query++) {
        if (**query == '-' && strcmp(argv[optind - 1], "--") != 0)
            fail("options go before FILE; if %s is a word, put -- before FILE", *query);
    }
    if (command.output)
        check_output(command.output, command.input);
    return command;
}

#endif
