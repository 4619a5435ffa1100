/*
 * Reads the file of weights that prepare.py writes: the eight bytes "LKBERT01", a `BertConfig`, and
 * then dense f32 matrices with nothing between them. All of it is little-endian.
 */

#ifndef WEIGHTS_H
#define WEIGHTS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "failure.h"

typedef struct {
    uint32_t vocabulary; /* Token ids are below this. */
    uint32_t max_tokens; /* In one sentence. */
    uint32_t width;      /* The floats in a token's state, and in an embedding. */
    uint32_t heads;      /* Of attention. Each works on an equal share of the width. */
    uint32_t inner;      /* The width inside a feed-forward block. */
    uint32_t layers;
    float epsilon;       /* Of layer normalisation. */
} BertConfig;

typedef struct {
    const char *path;
    FILE *stream;
    size_t bytes_left;
} WeightFile;

/* Opens a file, and reads and checks its configuration. A failure leaves nothing to close. */
bool weights_open(WeightFile *file, const char *path, BertConfig *config, Failure *failure);

/* Reads the next matrix into memory that the caller frees. `name` is for the message. */
bool weights_read(WeightFile *file, const char *name, size_t rows, size_t columns, float **matrix,
                  Failure *failure);

/* Checks that the whole file has been read. */
bool weights_finished(const WeightFile *file, Failure *failure);

void weights_close(WeightFile *file);

#endif
