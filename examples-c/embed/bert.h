/* A BERT encoder that turns a sentence's tokens into one vector, as sentence-transformers does. */

#ifndef BERT_H
#define BERT_H

#include <stddef.h>
#include <stdint.h>

#include "../common/failure.h"

/* The weights, and the memory for one sentence. So it serves one thread at a time. */
typedef struct Bert Bert;

/* Loads a file that `prepare.py weights` wrote. */
Bert *bert_load(const char *path, Failure *failure);

/* The floats in an embedding. */
size_t bert_width(const Bert *bert);

/*
 * Writes the embedding of a sentence: the mean of its tokens' last states, scaled to length 1.
 * `tokens` includes [CLS] and [SEP], and no padding.
 */
bool bert_embed(Bert *bert, const uint32_t *tokens, size_t count, float *embedding,
                Failure *failure);

/* Ignores NULL. */
void bert_free(Bert *bert);

#endif
