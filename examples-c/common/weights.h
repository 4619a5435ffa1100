/*
 * Reads the file of weights that an example's prepare.py writes: a mark of eight bytes, the model's
 * configuration, and then dense matrices with nothing between them. All of it is little-endian.
 */

#ifndef WEIGHTS_H
#define WEIGHTS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "failure.h"

typedef struct {
    const char *path;
    FILE *stream;
    size_t bytes_left;
} WeightFile;

/* Opens a file, checks its mark, and reads its configuration. A failure leaves nothing to close. */
bool weights_open(WeightFile *file, const char *path, const char *mark, void *config,
                  size_t config_size, Failure *failure);

/* Checks a size in the configuration. No product of three that pass overflows 64 bits. */
bool weights_check_extent(const WeightFile *file, const char *name, uint32_t value,
                          Failure *failure);

/* Checks that a number in the configuration is positive and finite. */
bool weights_check_positive(const WeightFile *file, const char *name, float value,
                            Failure *failure);

/* Reads the next matrix into memory that the caller frees. `name` is for the message. */
bool weights_read(WeightFile *file, const char *name, size_t rows, size_t columns, float **matrix,
                  Failure *failure);

/* Likewise, for a matrix of bfloat16. */
bool weights_read_bf16(WeightFile *file, const char *name, size_t rows, size_t columns,
                       uint16_t **matrix, Failure *failure);

/* Checks that the whole file has been read. */
bool weights_finished(const WeightFile *file, Failure *failure);

void weights_close(WeightFile *file);

#endif
