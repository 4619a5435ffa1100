#include "bert.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <lanekit/attention.h>
#include <lanekit/linear.h>
#include <lanekit/simd7.h>

#include "../common/tensors.h"
#include "../common/weights.h"

/* The header of the file of weights, after the mark "LKBERT01". Its matrices are f32. */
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
    float *scale, *shift;
} Norm;

typedef struct {
    LkLinear *qkv; /* Queries, keys and values, side by side in each row of its output. */
    LkLinear *merge;
    Norm after_attention;
    LkLinear *expand; /* With GELU. */
    LkLinear *contract;
    Norm after_feed_forward;
} Layer;

struct Bert {
    BertConfig config;
    float *words;     /* vocabulary x width */
    float *positions; /* max_tokens x width */
    Norm after_lookup;
    Layer *layers;

    /* Each has a row per token. Every layer uses the same ones, which stay in cache. */
    float *state;    /* width */
    float *wide;     /* The output of `qkv`, and later that of `expand`. */
    float *attended; /* width */
};

static bool check_config(const WeightFile *file, const BertConfig *config, Failure *failure)
{
    if (!weights_check_extent(file, "vocabulary", config->vocabulary, failure) ||
        !weights_check_extent(file, "max_tokens", config->max_tokens, failure) ||
        !weights_check_extent(file, "width", config->width, failure) ||
        !weights_check_extent(file, "heads", config->heads, failure) ||
        !weights_check_extent(file, "inner", config->inner, failure) ||
        !weights_check_extent(file, "layers", config->layers, failure) ||
        !weights_check_positive(file, "epsilon", config->epsilon, failure))
        return false;
    if (config->width % config->heads != 0)
        return fail(failure, "%s: %lu heads do not divide a width of %lu", file->path,
                    (unsigned long)config->heads, (unsigned long)config->width);
    return true;
}

/* Loading. These functions read the matrices in the order of the file. */

static bool load_norm(WeightFile *file, size_t width, Norm *norm, Failure *failure)
{
    return weights_read(file, "a normalisation's scale", 1, width, &norm->scale, failure) &&
           weights_read(file, "a normalisation's shift", 1, width, &norm->shift, failure);
}

static bool load_linear(WeightFile *file, size_t inputs, size_t outputs, LkActivation activation,
                        LkLinear **linear, Failure *failure)
{
    LkLinearOptions options;
    if (!succeeded(lk_linear_options_init(&options, sizeof options), failure))
        return false;
    options.layout = LK_OUTPUTS_BY_INPUTS;
    options.activation = activation;

    float *weights = NULL, *bias = NULL;
    bool ok = weights_read(file, "a layer's weights", outputs, inputs, &weights, failure) &&
              weights_read(file, "a layer's bias", 1, outputs, &bias, failure) &&
              succeeded(lk_linear_new(inputs, outputs, weights, bias, &options, linear), failure);
    free(weights);
    free(bias);
    return ok;
}

static bool load_layer(WeightFile *file, const BertConfig *config, Layer *layer, Failure *failure)
{
    size_t width = config->width, inner = config->inner;
    return load_linear(file, width, 3 * width, LK_IDENTITY, &layer->qkv, failure) &&
           load_linear(file, width, width, LK_IDENTITY, &layer->merge, failure) &&
           load_norm(file, width, &layer->after_attention, failure) &&
           load_linear(file, width, inner, LK_GELU, &layer->expand, failure) &&
           load_linear(file, inner, width, LK_IDENTITY, &layer->contract, failure) &&
           load_norm(file, width, &layer->after_feed_forward, failure);
}

static bool load_weights(WeightFile *file, Bert *bert, Failure *failure)
{
    const BertConfig *config = &bert->config;
    size_t width = config->width;
    bert->layers = calloc(config->layers, sizeof *bert->layers);
    if (!bert->layers)
        return fail(failure, "out of memory for the layers");
    bool ok =
        weights_read(file, "the words", config->vocabulary, width, &bert->words, failure) &&
        weights_read(file, "the positions", config->max_tokens, width, &bert->positions, failure) &&
        load_norm(file, width, &bert->after_lookup, failure);
    for (size_t i = 0; ok && i < config->layers; i++)
        ok = load_layer(file, config, &bert->layers[i], failure);
    return ok && weights_finished(file, failure);
}

static bool allocate_buffers(Bert *bert, Failure *failure)
{
    size_t rows = bert->config.max_tokens, width = bert->config.width, inner = bert->config.inner;
    size_t widest = padded(inner > 3 * width ? inner : 3 * width);
    bert->state = SimdAllocate(rows * width * sizeof(float), CACHE_LINE);
    bert->wide = SimdAllocate(rows * widest * sizeof(float), CACHE_LINE);
    bert->attended = SimdAllocate(rows * width * sizeof(float), CACHE_LINE);
    if (!bert->state || !bert->wide || !bert->attended)
        return fail(failure, "out of memory for a sentence of %zu tokens", rows);
    return true;
}

Bert *bert_load(const char *path, Failure *failure)
{
    WeightFile file;
    BertConfig config;
    if (!weights_open(&file, path, "LKBERT01", &config, sizeof config, failure))
        return NULL;
    Bert *bert = malloc(sizeof *bert);
    if (bert) {
        *bert = (Bert){.config = config};
        if (!check_config(&file, &config, failure) || !load_weights(&file, bert, failure) ||
            !allocate_buffers(bert, failure)) {
            bert_free(bert);
            bert = NULL;
        }
    } else {
        fail(failure, "out of memory for the model");
    }
    weights_close(&file);
    return bert;
}

static void free_norm(Norm *norm)
{
    free(norm->scale);
    free(norm->shift);
}

void bert_free(Bert *bert)
{
    if (!bert)
        return;
    for (size_t i = 0; bert->layers && i < bert->config.layers; i++) {
        Layer *layer = &bert->layers[i];
        lk_linear_free(layer->qkv);
        lk_linear_free(layer->merge);
        free_norm(&layer->after_attention);
        lk_linear_free(layer->expand);
        lk_linear_free(layer->contract);
        free_norm(&layer->after_feed_forward);
    }
    free(bert->layers);
    free(bert->words);
    free(bert->positions);
    free_norm(&bert->after_lookup);
    SimdFree(bert->state);
    SimdFree(bert->wide);
    SimdFree(bert->attended);
    free(bert);
}

size_t bert_width(const Bert *bert)
{
    return bert->config.width;
}

/* The forward pass. `count` is the number of tokens, and a stride of 0 means dense rows. */

static bool check_tokens(const BertConfig *config, const uint32_t *tokens, size_t count,
                         Failure *failure)
{
    if (count < 1 || count > config->max_tokens)
        return fail(failure, "the sentence has %zu tokens, and the model takes from 1 to %lu",
                    count, (unsigned long)config->max_tokens);
    for (size_t i = 0; i < count; i++)
        if (tokens[i] >= config->vocabulary)
            return fail(failure, "token id %lu is out of range: the vocabulary has %lu entries",
                        (unsigned long)tokens[i], (unsigned long)config->vocabulary);
    return true;
}

static void normalize(Bert *bert, const Norm *norm, size_t count)
{
    SimdSynetNormalizeLayerForwardV2(bert->state, 1, bert->config.width, count, norm->scale,
                                     norm->shift, &bert->config.epsilon, SimdTensorFormatNhwc,
                                     NULL, bert->state);
}

static void look_up(Bert *bert, const uint32_t *tokens, size_t count)
{
    size_t width = bert->config.width;
    for (size_t i = 0; i < count; i++) {
        const float *terms[] = {bert->words + tokens[i] * width, bert->positions + i * width};
        const float factors[] = {1, 1};
        SimdSynetEltwiseLayerForward(terms, factors, 2, width, SimdSynetEltwiseOperationSum,
                                     bert->state + i * width);
    }
    normalize(bert, &bert->after_lookup, count);
}

static void attend(Bert *bert, const Layer *layer, size_t count)
{
    size_t width = bert->config.width, heads = bert->config.heads, size = width / heads;
    size_t stride = padded(3 * width);
    float *q = bert->wide, *k = q + width, *v = k + width;

    lk_linear_forward(layer->qkv, count, bert->state, 0, NULL, 0, bert->wide, stride);
    lk_attention(HEADS(q, heads, count, size, stride), HEADS(k, heads, count, size, stride),
                 HEADS(v, heads, count, size, stride), NULL, NULL,
                 HEADS(bert->attended, heads, count, size, width));
    lk_linear_forward(layer->merge, count, bert->attended, 0, bert->state, 0, bert->state, 0);
    normalize(bert, &layer->after_attention, count);
}

static void feed_forward(Bert *bert, const Layer *layer, size_t count)
{
    size_t stride = padded(bert->config.inner);
    lk_linear_forward(layer->expand, count, bert->state, 0, NULL, 0, bert->wide, stride);
    lk_linear_forward(layer->contract, count, bert->wide, stride, bert->state, 0, bert->state, 0);
    normalize(bert, &layer->after_feed_forward, count);
}

/* The mean and the sum point the same way, so scaling to length 1 saves dividing by `count`. */
static bool pool(const Bert *bert, size_t count, float *embedding, Failure *failure)
{
    size_t width = bert->config.width;
    memset(embedding, 0, width * sizeof *embedding);
    for (size_t i = 0; i < count; i++)
        SimdSynetAddBias(bert->state + i * width, width, 1, embedding, SimdTensorFormatNhwc);

    double squares = 0;
    for (size_t j = 0; j < width; j++)
        squares += (double)embedding[j] * embedding[j];
    double length = sqrt(squares);
    if (!isfinite(length) || length == 0)
        return fail(failure, "the weights are damaged: the embedding has length %g", length);
    for (size_t j = 0; j < width; j++)
        embedding[j] = (float)(embedding[j] / length);
    return true;
}

bool bert_embed(Bert *bert, const uint32_t *tokens, size_t count, float *embedding,
                Failure *failure)
{
    if (!check_tokens(&bert->config, tokens, count, failure))
        return false;
    /* The library remembers a refusal until it is taken, so one check covers all the calls. */
    lk_take_status();
    look_up(bert, tokens, count);
    for (size_t i = 0; i < bert->config.layers; i++) {
        attend(bert, &bert->layers[i], count);
        feed_forward(bert, &bert->layers[i], count);
    }
    return succeeded(lk_take_status(), failure) && pool(bert, count, embedding, failure);
}
