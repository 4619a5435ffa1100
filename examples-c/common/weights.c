#include "weights.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MARK_BYTES = 8 };

/* Above any real model's. */
enum { MAX_EXTENT = 1 << 20 };

static bool fail_with_errno(const WeightFile *file, Failure *failure)
{
    return fail(failure, "%s: %s", file->path, strerror(errno));
}

static bool fail_truncated(const WeightFile *file, const char *name, Failure *failure)
{
    return fail(failure, "%s is truncated: it ends within %s", file->path, name);
}

static bool measure(WeightFile *file, Failure *failure)
{
    long size;
    if (fseek(file->stream, 0, SEEK_END) != 0 || (size = ftell(file->stream)) < 0)
        return fail_with_errno(file, failure);
    rewind(file->stream);
    file->bytes_left = (size_t)size;
    return true;
}

static bool read_bytes(WeightFile *file, const char *name, void *bytes, size_t count,
                       Failure *failure)
{
    if (fread(bytes, 1, count, file->stream) < count)
        return ferror(file->stream) ? fail_with_errno(file, failure)
                                    : fail_truncated(file, name, failure);
    file->bytes_left -= count;
    return true;
}

static bool read_mark(WeightFile *file, const char *mark, Failure *failure)
{
    char found[MARK_BYTES];
    if (!read_bytes(file, "the header", found, sizeof found, failure))
        return false;
    if (memcmp(found, mark, sizeof found) != 0)
        return fail(failure, "%s is not a file of weights from prepare.py: it lacks the mark %s",
                    file->path, mark);
    return true;
}

bool weights_open(WeightFile *file, const char *path, const char *mark, void *config,
                  size_t config_size, Failure *failure)
{
    *file = (WeightFile){path, fopen(path, "rb"), 0};
    if (!file->stream)
        return fail_with_errno(file, failure);
    bool ok = measure(file, failure) && read_mark(file, mark, failure) &&
              read_bytes(file, "the header", config, config_size, failure);
    if (!ok)
        weights_close(file);
    return ok;
}

bool weights_check_extent(const WeightFile *file, const char *name, uint32_t value,
                          Failure *failure)
{
    if (value < 1 || value > MAX_EXTENT)
        return fail(failure, "%s: %s is %lu, and must be from 1 to %d", file->path, name,
                    (unsigned long)value, MAX_EXTENT);
    return true;
}

bool weights_check_positive(const WeightFile *file, const char *name, float value,
                            Failure *failure)
{
    if (!isfinite(value) || value <= 0)
        return fail(failure, "%s: %s is %g, and must be positive and finite", file->path, name,
                    value);
    return true;
}

static void *read_matrix(WeightFile *file, const char *name, size_t rows, size_t row_bytes,
                         Failure *failure)
{
    /* Checked first, so that a damaged header cannot ask for more memory than the file has. */
    if (rows > file->bytes_left / row_bytes) {
        fail_truncated(file, name, failure);
        return NULL;
    }
    void *matrix = malloc(rows * row_bytes);
    if (!matrix)
        fail(failure, "out of memory for %s", name);
    else if (read_bytes(file, name, matrix, rows * row_bytes, failure))
        return matrix;
    free(matrix);
    return NULL;
}

bool weights_read(WeightFile *file, const char *name, size_t rows, size_t columns, float **matrix,
                  Failure *failure)
{
    *matrix = read_matrix(file, name, rows, columns * sizeof **matrix, failure);
    return *matrix != NULL;
}

bool weights_read_bf16(WeightFile *file, const char *name, size_t rows, size_t columns,
                       uint16_t **matrix, Failure *failure)
{
    *matrix = read_matrix(file, name, rows, columns * sizeof **matrix, failure);
    return *matrix != NULL;
}

bool weights_finished(const WeightFile *file, Failure *failure)
{
    if (file->bytes_left > 0)
        return fail(failure, "%s has %zu bytes more than its header describes", file->path,
                    file->bytes_left);
    return true;
}

void weights_close(WeightFile *file)
{
    fclose(file->stream);
}
