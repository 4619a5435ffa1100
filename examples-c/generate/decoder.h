/* A Llama decoder: it takes tokens, remembers them, and gives the logits of the token to follow. */

#ifndef DECODER_H
#define DECODER_H

#include <stddef.h>
#include <stdint.h>

#include "../common/failure.h"

/* The weights, and the context of one conversation. So it serves one caller at a time. */
typedef struct Decoder Decoder;

/*
 * Loads a file that prepare.py wrote. The context starts empty.
 *
 * `storage` is that of the weights: "f32", "bf16", "f16", "q8_0" or "q4_0". With "q4_0" the head is
 * Q8_0. The keys and values of the context are f32 with "f32", and otherwise f16.
 */
Decoder *decoder_load(const char *path, const char *storage, Failure *failure);

/* The logits of one token. Token ids are below this. */
size_t decoder_vocabulary(const Decoder *decoder);

/* The token with which the model ends its turn. */
uint32_t decoder_end_token(const Decoder *decoder);

/* The tokens that the context still has room for. */
size_t decoder_room(const Decoder *decoder);

/* Forgets all of the context but its first `length` tokens. 0 starts afresh. */
void decoder_truncate(Decoder *decoder, size_t length);

/*
 * Adds `count` tokens to the context, and writes a row of `logits` for each of the last `wanted` of
 * them, which may be none or all. A failure leaves the context as it was.
 *
 * `chunk` tokens at a time go through the layers; 0 takes a good number. It changes only the speed:
 * a token's logits have the same bits however the tokens are split into calls and chunks.
 */
bool decoder_feed(Decoder *decoder, const uint32_t *tokens, size_t count, size_t chunk,
                  size_t wanted, float *logits, Failure *failure);

/* Ignores NULL. */
void decoder_free(Decoder *decoder);

#endif
