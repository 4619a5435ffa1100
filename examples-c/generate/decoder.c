#include "decoder.h"

#include <stdlib.h>
#include <string.h>

#include <lanekit/attention.h>
#include <lanekit/simd7.h>

#include "../common/tensors.h"
#include "model.h"

/* Enough tokens to repay reading the weights, and few enough that their states stay in cache. */
enum { USUAL_CHUNK = 128 };

/* The memory is sized for a full context. The system provides only the pages that get used. */
struct Decoder {
    Model model;
    size_t length; /* The tokens in the context. */

    char *keys, *values; /* Each is layers x kv_heads x max_tokens x head size. */
    size_t cache_bytes;  /* Of one of their elements: 2 for f16, or 4 for f32. */
    float *cos, *sin;    /* Each is max_tokens x half a head's size. */

    /* Each has a row per token of a chunk. All layers use the same ones. */
    float *state;  /* width */
    float *narrow; /* width: the normalised state, or the output of attention. */
    float *wide;   /* The output of `qkv`, and later that of `gate_up`. */
};

/* Rows `first` to `first + count` of the chunk, whose row 0 follows the context. */
typedef struct {
    size_t first, count;
} Rows;

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static bool allocate_context(Decoder *decoder, Failure *failure)
{
    const Config *config = &decoder->model.config;
    size_t rows = config->max_tokens, size = head_size(config), pairs = size / 2;
    size_t widest = 2 * config->inner > qkv_width(config) ? 2 * config->inner : qkv_width(config);
    size_t cached = rows * config->layers * config->kv_heads * size;
    decoder->cache_bytes = decoder->model.storage == LK_STORE_F32 ? 4 : 2;
    decoder->keys = SimdAllocate(cached * decoder->cache_bytes, CACHE_LINE);
    decoder->values = SimdAllocate(cached * decoder->cache_bytes, CACHE_LINE);
    decoder->cos = SimdAllocate(rows * pairs * sizeof(float), CACHE_LINE);
    decoder->sin = SimdAllocate(rows * pairs * sizeof(float), CACHE_LINE);
    decoder->state = SimdAllocate(rows * config->width * sizeof(float), CACHE_LINE);
    decoder->narrow = SimdAllocate(rows * config->width * sizeof(float), CACHE_LINE);
    decoder->wide = SimdAllocate(rows * padded(widest) * sizeof(float), CACHE_LINE);
    if (!decoder->keys || !decoder->values || !decoder->cos || !decoder->sin || !decoder->state ||
        !decoder->narrow || !decoder->wide)
        return fail(failure, "out of memory for a context of %zu tokens", rows);

    const LkTensor *cos = MATRIX(decoder->cos, rows, pairs, pairs);
    const LkTensor *sin = MATRIX(decoder->sin, rows, pairs, pairs);
    return succeeded(lk_rotary_tables(config->rotary_base, 0, cos, sin), failure);
}

Decoder *decoder_load(const char *path, const char *storage, Failure *failure)
{
    Decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        fail(failure, "out of memory for the model");
        return NULL;
    }
    if (model_load(&decoder->model, path, storage, failure) && allocate_context(decoder, failure))
        return decoder;
    decoder_free(decoder);
    return NULL;
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    model_free(&decoder->model);
    SimdFree(decoder->keys);
    SimdFree(decoder->values);
    SimdFree(decoder->cos);
    SimdFree(decoder->sin);
    SimdFree(decoder->state);
    SimdFree(decoder->narrow);
    SimdFree(decoder->wide);
    free(decoder);
}

size_t decoder_vocabulary(const Decoder *decoder)
{
    return decoder->model.config.vocabulary;
}

uint32_t decoder_end_token(const Decoder *decoder)
{
    return decoder->model.config.end_token;
}

size_t decoder_room(const Decoder *decoder)
{
    return decoder->model.config.max_tokens - decoder->length;
}

void decoder_truncate(Decoder *decoder, size_t length)
{
    decoder->length = at_most(length, decoder->length);
}

/* The forward pass. A stride of 0 means dense rows. */

/* Where one token's key or value lies. `cache` is `keys` or `values`. */
static void *slot(const Decoder *decoder, char *cache, size_t layer, size_t head, size_t position)
{
    const Config *config = &decoder->model.config;
    size_t row = (layer * config->kv_heads + head) * config->max_tokens + position;
    return cache + row * head_size(config) * decoder->cache_bytes;
}

/* A layer's keys or values for `count` tokens from `position`, as (kv_heads, count, size). */
#define CACHED(decoder, config, cache, layer, position, count)                               \
    TENSOR(slot(decoder, (decoder)->cache, layer, 0, position), 8 * (decoder)->cache_bytes, 3, \
           LIST((config)->kv_heads, count, head_size(config)),                               \
           LIST((config)->max_tokens * head_size(config), head_size(config), 1))

/* Normalises some rows of the state, and passes them through a dense layer. */
static void project(Decoder *decoder, Rows rows, float *norm, const LkLinear *linear, float *out,
                    size_t stride)
{
    size_t width = decoder->model.config.width;
    lk_rms_norm(MATRIX(decoder->state + rows.first * width, rows.count, width, width),
                TENSOR(norm, 32, 1, LIST(width), NULL), decoder->model.config.epsilon,
                MATRIX(decoder->narrow, rows.count, width, width));
    lk_linear_forward(linear, rows.count, decoder->narrow, 0, NULL, 0, out, stride);
}

/* Passes `x` through a dense layer, and adds the result to some rows of the state. */
static void add_to_state(Decoder *decoder, Rows rows, const LkLinear *linear, const float *x,
                         size_t stride)
{
    float *state = decoder->state + rows.first * decoder->model.config.width;
    lk_linear_forward(linear, rows.count, x, stride, state, 0, state, 0);
}

/* Turns the queries or keys of some rows by the angles of their positions. */
static void rotate(const Decoder *decoder, Rows rows, const LkTensor *x, const LkTensor *out)
{
    size_t pairs = head_size(&decoder->model.config) / 2;
    size_t start = (decoder->length + rows.first) * pairs;
    lk_rotary(x, MATRIX(decoder->cos + start, rows.count, pairs, pairs),
              MATRIX(decoder->sin + start, rows.count, pairs, pairs), LK_ROTARY_HALVES, out);
}

/* Puts the chunk's keys and values into the cache, and leaves its queries in `wide`. */
static void remember(Decoder *decoder, size_t index, size_t count)
{
    const Config *config = &decoder->model.config;
    const Layer *layer = &decoder->model.layers[index];
    size_t size = head_size(config), stride = padded(qkv_width(config));
    float *keys = decoder->wide + config->width, *values = keys + config->kv_heads * size;
    Rows all = {0, count};

    project(decoder, all, layer->attention_norm, layer->qkv, decoder->wide, stride);
    rotate(decoder, all, HEADS(keys, config->kv_heads, count, size, stride),
           CACHED(decoder, config, keys, index, decoder->length, count));
    for (size_t head = 0; head < config->kv_heads; head++)
        for (size_t i = 0; i < count; i++) {
            const float *value = values + i * stride + head * size;
            void *place = slot(decoder, decoder->values, index, head, decoder->length + i);
            if (decoder->cache_bytes == sizeof(float))
                memcpy(place, value, size * sizeof(float));
            else
                SimdFloat32ToFloat16(value, size, place);
        }
}

static void attend(Decoder *decoder, size_t index, Rows rows)
{
    const Config *config = &decoder->model.config;
    size_t size = head_size(config), stride = padded(qkv_width(config));
    size_t seen = decoder->length + rows.first + rows.count;
    const LkTensor *queries =
        HEADS(decoder->wide + rows.first * stride, config->heads, rows.count, size, stride);
    LkAttentionOptions options;
    lk_attention_options_init(&options, sizeof options);
    options.causal = 1;

    rotate(decoder, rows, queries, queries);
    lk_attention(queries, CACHED(decoder, config, keys, index, 0, seen),
                 CACHED(decoder, config, values, index, 0, seen), NULL, &options,
                 HEADS(decoder->narrow, config->heads, rows.count, size, config->width));
    add_to_state(decoder, rows, decoder->model.layers[index].merge, decoder->narrow, 0);
}

static void feed_forward(Decoder *decoder, const Layer *layer, Rows rows)
{
    size_t inner = decoder->model.config.inner, stride = padded(2 * inner);
    const LkTensor *gate = MATRIX(decoder->wide, rows.count, inner, stride);
    const LkTensor *up = MATRIX(decoder->wide + inner, rows.count, inner, stride);
    project(decoder, rows, layer->feed_forward_norm, layer->gate_up, decoder->wide, stride);
    lk_gated_activation(gate, up, LK_SWISH, NULL, gate);
    add_to_state(decoder, rows, layer->down, decoder->wide, stride);
}

static void feed_chunk(Decoder *decoder, const uint32_t *tokens, size_t count, size_t wanted,
                       float *logits)
{
    const Model *model = &decoder->model;
    size_t width = model->config.width, layers = model->config.layers;
    Rows all = {0, count}, last = {count - wanted, wanted};

    for (size_t i = 0; i < count; i++)
        SimdBFloat16ToFloat32(model->embeddings + tokens[i] * width, width,
                              decoder->state + i * width);
    for (size_t i = 0; i < layers; i++) {
        remember(decoder, i, count);
        /* Only the head reads what the final layer adds to the state. */
        Rows rows = i + 1 < layers ? all : last;
        if (rows.count > 0) {
            attend(decoder, i, rows);
            feed_forward(decoder, &model->layers[i], rows);
        }
    }
    if (wanted > 0)
        project(decoder, last, model->final_norm, model->head, logits, 0);
    decoder->length += count;
}

static bool check_tokens(const Decoder *decoder, const uint32_t *tokens, size_t count,
                         size_t wanted, Failure *failure)
{
    if (count > decoder_room(decoder))
        return fail(failure, "%zu tokens are too many: the context has room for %zu", count,
                    decoder_room(decoder));
    if (wanted > count)
        return fail(failure, "logits are wanted for %zu tokens out of %zu", wanted, count);
    for (size_t i = 0; i < count; i++)
        if (tokens[i] >= decoder_vocabulary(decoder))
            return fail(failure, "token id %lu is out of range: the vocabulary has %zu entries",
                        (unsigned long)tokens[i], decoder_vocabulary(decoder));
    return true;
}

bool decoder_feed(Decoder *decoder, const uint32_t *tokens, size_t count, size_t chunk,
                  size_t wanted, float *logits, Failure *failure)
{
    if (!check_tokens(decoder, tokens, count, wanted, failure))
        return false;
    size_t before = decoder->length;
    /* The library remembers a refusal until it is taken, so one check covers all the calls. */
    lk_take_status();
    for (size_t left = count; left > 0;) {
        size_t taken = at_most(chunk ? chunk : USUAL_CHUNK, left);
        left -= taken;
        size_t rows = wanted > left ? wanted - left : 0;
        feed_chunk(decoder, tokens, taken, rows, logits);
        tokens += taken;
        wanted -= rows;
        if (rows > 0)
            logits += rows * decoder_vocabulary(decoder);
    }
    if (succeeded(lk_take_status(), failure))
        return true;
    decoder_truncate(decoder, before);
    return false;
}
