/* The weights of a Llama model, loaded from the file that prepare.py writes. */

#ifndef MODEL_H
#define MODEL_H

#include <lanekit/linear.h>

#include "../common/failure.h"

/* The file's header, after the mark "LKLLAMA1". Its matrices are bfloat16, and its norms f32. */
typedef struct {
    uint32_t vocabulary; /* Token ids are below this. */
    uint32_t max_tokens; /* In the context. */
    uint32_t width;      /* The floats in a token's state. */
    uint32_t heads;      /* Of queries. Each has an equal share of the width. */
    uint32_t kv_heads;   /* Of keys and values. Each serves an equal share of the heads. */
    uint32_t inner;      /* The width inside a feed-forward block. */
    uint32_t layers;
    uint32_t end_token;
    float epsilon; /* Of RMS normalisation. */
    float rotary_base;
} Config;

typedef struct {
    float *attention_norm;
    LkLinear *qkv; /* Queries, keys and values, side by side in each row of its output. */
    LkLinear *merge;
    float *feed_forward_norm;
    LkLinear *gate_up; /* Likewise side by side. */
    LkLinear *down;
} Layer;

typedef struct {
    Config config;
    LkWeightStorage storage;
    uint16_t *embeddings; /* vocabulary x width, in bfloat16. */
    LkLinear *head;       /* The embeddings again, as a layer that gives logits. */
    Layer *layers;
    float *final_norm;
} Model;

static inline size_t head_size(const Config *config)
{
    return config->width / config->heads;
}

static inline size_t qkv_width(const Config *config)
{
    return (config->heads + 2 * config->kv_heads) * head_size(config);
}

/* Fills a model that is all zeros. `storage` is as in decoder.h. Free it even after a failure. */
bool model_load(Model *model, const char *path, const char *storage, Failure *failure);

void model_free(Model *model);

#endif
