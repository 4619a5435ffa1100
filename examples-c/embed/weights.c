#include "weights.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char MAGIC[8] = {'L', 'K', 'B', 'E', 'R', 'T', '0', '1'};

/* Above any real model's, and small enough that no product of two overflows 64 bits. */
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

static bool read_magic(WeightFile *file, Failure *failure)
{
    char magic[sizeof MAGIC];
    if (!read_bytes(file, "the header", magic, sizeof magic, failure))
        return false;
    if (memcmp(magic, MAGIC, sizeof MAGIC) != 0)
        return fail(failure, "%s is not a file of weights from prepare.py: it lacks the mark %.8s",
                    file->path, MAGIC);
    return true;
}

static bool check_config(const char *path, const BertConfig *config, Failure *failure)
{
    const struct {
        const char *name;
        unsigned long value;
    } extents[] = {
        {"vocabulary", config->vocabulary}, {"max_tokens", config->max_tokens},
        {"width", config->width},           {"heads", config->heads},
        {"inner", config->inner},           {"layers", config->layers},
    };
    for (size_t i = 0; i < sizeof extents / sizeof *extents; i++)
        if (extents[i].value < 1 || extents[i].value > MAX_EXTENT)
            return fail(failure, "%s: %s is %lu, and must be from 1 to %d", path, extents[i].name,
                        extents[i].value, MAX_EXTENT);
    if (config->width % config->heads != 0)
        return fail(failure, "%s: %lu heads do not divide a width of %lu", path,
                    (unsigned long)config->heads, (unsigned long)config->width);
    if (!isfinite(config->epsilon) || config->epsilon <= 0)
        return fail(failure, "%s: epsilon is %g, and must be positive and finite", path,
                    config->epsilon);
    return true;
}

bool weights_open(WeightFile *file, const char *path, BertConfig *config, Failure *failure)
{
    *file = (WeightFile){path, fopen(path, "rb"), 0};
    if (!file->stream)
        return fail_with_errno(file, failure);
    bool ok = measure(file, failure) && read_magic(file, failure) &&
              read_bytes(file, "the header", config, sizeof *config, failure) &&
              check_config(path, config, failure);
    if (!ok)
        weights_close(file);
    return ok;
}

bool weights_read(WeightFile *file, const char *name, size_t rows, size_t columns, float **matrix,
                  Failure *failure)
{
    /* Checked first, so that a damaged header cannot ask for more memory than the file has. */
    if (rows > file->bytes_left / sizeof(float) / columns)
        return fail_truncated(file, name, failure);
    size_t bytes = rows * columns * sizeof(float);
    float *values = malloc(bytes);
    if (!values)
        return fail(failure, "out of memory for %s", name);
    if (!read_bytes(file, name, values, bytes, failure)) {
        free(values);
        return false;
    }
    *matrix = values;
    return true;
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
