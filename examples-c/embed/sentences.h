/*
 * Reads the file that `prepare.py tokens` writes. Each line is a sentence: its token ids in decimal
 * with a space between them, a tab, and its text.
 */

#ifndef SENTENCES_H
#define SENTENCES_H

#include <stddef.h>
#include <stdint.h>

#include "../common/failure.h"

typedef struct {
    const uint32_t *tokens;
    size_t token_count;
    const char *text;
} Sentence;

typedef struct {
    Sentence *items; /* In the order of the lines. */
    size_t count;    /* At least 1. */

    /* What the items point into. */
    char *content;
    uint32_t *tokens;
} Sentences;

/* A failure leaves nothing to free. */
bool sentences_read(Sentences *sentences, const char *path, Failure *failure);

void sentences_free(Sentences *sentences);

#endif
