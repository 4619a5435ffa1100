/* attention.h. All tensors of a call lie one way, and each has a type of its own. */

#include <lanekit/attention.h>

#include "tensor.h"

static Form typed(const char *name, Form f) {
    f.type = (Type[]){F32, F32, F16, BF16}[any(name, 4)];
    return f;
}

static const LkTensor *floats(const char *name, Role role, Form f) {
    return tensor(name, role, typed(name, f));
}

static Form of_heads(size_t heads, size_t tokens, size_t cols, Order order) {
    return (Form){heads * tokens, cols, F32, order, heads};
}

static const LkTensor *any_mask(Form f) {
    if (any("bools", 2)) {
        f.type = BYTE;
        return tensor_as("mask", IN | OPTIONAL, f, (LkDataType){LK_DTYPE_BOOL, 8, 1});
    }
    return floats("mask", IN | OPTIONAL, f);
}

static const LkAttentionOptions *any_options(void) {
    LkAttentionOptions options;
    lk_attention_options_init(&options, sizeof options);
    options.causal = known("options->causal", any("causal", 2));
    options.scale = spoil("options->scale") ? NAN : any("scale", 2);
    return options_of(&options, sizeof options);
}

EXPORT(lk_attention_options_init, HOT) { FILLS_OPTIONS(LkAttentionOptions); }

EXPORT(lk_attention, HOT) {
    size_t queries = extent(0, 8000), keys = extent(0, 8000);
    size_t key_size = extent(1, 8000), value_size = extent(0, 8000);
    Order order = choice(ORDERS);
    /* A few queries read the cache where it lies, if it has whole vectors. */
    if (any("whole", 2)) {
        keys += 16;
        key_size += -key_size % 4;
        value_size += -value_size % 16;
    }
    size_t heads = 2, key_heads = 1 + any("key heads", 2);
    STATUS(floats("q", IN, of_heads(heads, queries, key_size, order)),
           floats("k", IN, of_heads(key_heads, keys, key_size, order)),
           floats("v", IN, of_heads(key_heads, keys, value_size, order)),
           any_mask(of_heads(heads, queries, keys, order)), any_options(),
           floats("out", OUT, of_heads(heads, queries, value_size, order)));
}

EXPORT(lk_rms_norm, HOT) {
    Form f = any_form_of(F32), row = f;
    row.rows = 1;
    STATUS(floats("x", IN, f), floats("weight", IN | OPTIONAL, row), spoil("epsilon") ? -1 : 1e-5f,
           floats("out", OUT, f));
}

EXPORT(lk_rotary, HOT) {
    Form f = any_form_of(F32), table = f;
    table.cols /= 2 + any("partial", 2);
    LkRotaryLayout layout = choice(2);
    STATUS(floats("x", IN, f), floats("cos", IN, table), floats("sin", IN, table),
           known("layout", layout), floats("out", OUT, f));
}

EXPORT(lk_rotary_tables, HOT) {
    /* It takes no threads and no scratch, so a large table would show nothing more. */
    size_t positions = extent(0, 300), pairs = extent(0, 300);
    Form f = {positions, pairs, F32, choice(ORDERS)};
    STATUS(spoil("base") ? 0.5 : 100, 7, floats("cos", OUT, f), floats("sin", OUT, f));
}

EXPORT(lk_gated_activation, HOT) {
    Form f = any_form_of(F32);
    LkActivation activation = any("swish", 2) ? LK_SWISH : LK_LEAKY_RELU;
    STATUS(floats("gate", IN, f), floats("up", IN, f),
           spoil("activation") ? LK_PRELU : known("activation", activation),
           array("params", IN | OPTIONAL, F32, 1), floats("out", OUT, f));
}
