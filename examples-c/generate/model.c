#include "model.h"

#include <stdlib.h>
#include <string.h>

#include <lanekit/simd7.h>

#include "../common/weights.h"

static bool parse_storage(const char *name, LkWeightStorage *storage, Failure *failure)
{
    static const struct {
        const char *name;
        LkWeightStorage storage;
    } known[] = {
        {"f32", LK_STORE_F32},   {"bf16", LK_STORE_BF16}, {"f16", LK_STORE_F16},
        {"q8_0", LK_STORE_Q8_0}, {"q4_0", LK_STORE_Q4_0},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0) {
            *storage = known[i].storage;
            return true;
        }
    return fail(failure, "the storage must be f32, bf16, f16, q8_0 or q4_0, not \"%s\"", name);
}

static bool check_config(const WeightFile *file, const Config *config, Failure *failure)
{
    if (!weights_check_extent(file, "vocabulary", config->vocabulary, failure) ||
        !weights_check_extent(file, "max_tokens", config->max_tokens, failure) ||
        !weights_check_extent(file, "width", config->width, failure) ||
        !weights_check_extent(file, "heads", config->heads, failure) ||
        !weights_check_extent(file, "kv_heads", config->kv_heads, failure) ||
        !weights_check_extent(file, "inner", config->inner, failure) ||
        !weights_check_extent(file, "layers", config->layers, failure) ||
        !weights_check_positive(file, "epsilon", config->epsilon, failure) ||
        !weights_check_positive(file, "rotary_base", config->rotary_base, failure))
        return false;
    if (config->width % (2 * config->heads) != 0)
        return fail(failure, "%s: %lu heads do not divide a width of %lu into even sizes",
                    file->path, (unsigned long)config->heads, (unsigned long)config->width);
    if (config->heads % config->kv_heads != 0)
        return fail(failure, "%s: %lu kv_heads do not divide %lu heads", file->path,
                    (unsigned long)config->kv_heads, (unsigned long)config->heads);
    if (config->end_token >= config->vocabulary)
        return fail(failure, "%s: end_token is %lu, and the vocabulary has %lu entries", file->path,
                    (unsigned long)config->end_token, (unsigned long)config->vocabulary);
    return true;
}

static bool make_linear(const uint16_t *weights, size_t inputs, size_t outputs,
                        LkWeightStorage storage, LkLinear **linear, Failure *failure)
{
    LkLinearOptions options;
    if (!succeeded(lk_linear_options_init(&options, sizeof options), failure))
        return false;
    options.storage = storage;

    float *floats = malloc(inputs * outputs * sizeof *floats);
    if (!floats)
        return fail(failure, "out of memory for a layer's weights");
    SimdBFloat16ToFloat32(weights, inputs * outputs, floats);
    bool ok = succeeded(lk_linear_new(inputs, outputs, floats, NULL, &options, linear), failure);
    free(floats);
    return ok;
}

/* These functions read the matrices in the order of the file. */

static bool load_linear(WeightFile *file, size_t inputs, size_t outputs, LkWeightStorage storage,
                        LkLinear **linear, Failure *failure)
{
    uint16_t *weights = NULL;
    bool ok = weights_read_bf16(file, "a layer's weights", outputs, inputs, &weights, failure) &&
              make_linear(weights, inputs, outputs, storage, linear, failure);
    free(weights);
    return ok;
}

static bool load_layer(WeightFile *file, const Model *model, Layer *layer, Failure *failure)
{
    size_t width = model->config.width, inner = model->config.inner;
    LkWeightStorage storage = model->storage;
    return weights_read(file, "a norm", 1, width, &layer->attention_norm, failure) &&
           load_linear(file, width, qkv_width(&model->config), storage, &layer->qkv, failure) &&
           load_linear(file, width, width, storage, &layer->merge, failure) &&
           weights_read(file, "a norm", 1, width, &layer->feed_forward_norm, failure) &&
           load_linear(file, width, 2 * inner, storage, &layer->gate_up, failure) &&
           load_linear(file, inner, width, storage, &layer->down, failure);
}

static bool load_weights(WeightFile *file, Model *model, Failure *failure)
{
    size_t words = model->config.vocabulary, width = model->config.width;
    model->layers = calloc(model->config.layers, sizeof *model->layers);
    if (!model->layers)
        return fail(failure, "out of memory for the layers");
    /* The head's errors go straight into the logits, so it keeps eight bits at the least. */
    LkWeightStorage head = model->storage == LK_STORE_Q4_0 ? LK_STORE_Q8_0 : model->storage;
    bool ok =
        weights_read_bf16(file, "the embeddings", words, width, &model->embeddings, failure) &&
        make_linear(model->embeddings, width, words, head, &model->head, failure);
    for (size_t i = 0; ok && i < model->config.layers; i++)
        ok = load_layer(file, model, &model->layers[i], failure);
    return ok && weights_read(file, "the final norm", 1, width, &model->final_norm, failure) &&
           weights_finished(file, failure);
}

bool model_load(Model *model, const char *path, const char *storage, Failure *failure)
{
    WeightFile file;
    if (!parse_storage(storage, &model->storage, failure) ||
        !weights_open(&file, path, "LKLLAMA1", &model->config, sizeof model->config, failure))
        return false;
    bool ok = check_config(&file, &model->config, failure) && load_weights(&file, model, failure);
    weights_close(&file);
    return ok;
}

void model_free(Model *model)
{
    for (size_t i = 0; model->layers && i < model->config.layers; i++) {
        Layer *layer = &model->layers[i];
        free(layer->attention_norm);
        lk_linear_free(layer->qkv);
        lk_linear_free(layer->merge);
        free(layer->feed_forward_norm);
        lk_linear_free(layer->gate_up);
        lk_linear_free(layer->down);
    }
    free(model->layers);
    free(model->embeddings);
    lk_linear_free(model->head);
    free(model->final_norm);
}
