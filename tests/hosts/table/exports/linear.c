/* linear.h */

#include <lanekit/linear.h>

#include "probe.h"

typedef struct {
    size_t inputs, outputs;
    LkWeightStorage storage;
} Shape;

static Shape any_shape(void) {
    size_t inputs = extent(1, 40000), outputs = extent(1, 40000);
    return (Shape){inputs, outputs, choice(LK_STORE_Q4_0 + 1)};
}

static const LkLinearOptions *options_for(Shape shape, LkWeightLayout layout) {
    bool prelu = any("prelu", 3) == 0;
    LkLinearOptions options;
    lk_linear_options_init(&options, sizeof options);
    options.layout = known("options->layout", layout);
    options.storage = known("options->storage", shape.storage);
    options.activation = known("options->activation", prelu ? LK_PRELU : any("relu", 2));
    options.reserved = spoil("options->reserved");
    options.params = prelu ? input("options->params", shape.outputs) : NULL;
    return options_of(&options, sizeof options);
}

#define ARGUMENTS_OF_NEW(shape, layout) \
    size("inputs", shape.inputs), size("outputs", shape.outputs), \
        input("weights", shape.inputs * shape.outputs), \
        array("bias", IN | OPTIONAL, F32, shape.outputs), options_for(shape, layout)

static LkLinear *new_layer(Shape shape) {
    LkLinear *layer;
    CHECK(lk_linear_new(ARGUMENTS_OF_NEW(shape, LK_OUTPUTS_BY_INPUTS), &layer) == LK_OK);
    return layer;
}

EXPORT(lk_linear_options_init, HOT) { FILLS_OPTIONS(LkLinearOptions); }

EXPORT(lk_linear_new, PLAIN) {
    Shape shape = any_shape();
    LkWeightLayout layout = choice(2);
    LkLinear **place;
    STATUS(ARGUMENTS_OF_NEW(shape, layout), NEW("layer", &place));
    LkLinear *layer = *place;
    lk_linear_forward(layer, 1, input("x", shape.inputs), 0, NULL, 0,
                      output("y", shape.outputs), 0);
    lk_linear_free(layer);
}

static size_t blocks_size(Shape shape) {
    size_t k = shape.inputs, blocks = (k + 31) / 32;
    return shape.outputs * (size_t[]){4 * k, 2 * k, 2 * k, 34 * blocks, 18 * blocks}[shape.storage];
}

/* The blocks, and their size. */
#define BLOCKS(role, bytes) \
    array("blocks", role, BYTE, bytes), spoil("blocks") ? bytes - 1 : size("size", bytes)

EXPORT(lk_linear_from_blocks, PLAIN) {
    Shape shape = any_shape();
    size_t bytes = blocks_size(shape);
    LkLinear **place;
    STATUS(size("inputs", shape.inputs), size("outputs", shape.outputs), BLOCKS(IN, bytes),
           array("bias", IN | OPTIONAL, F32, shape.outputs),
           options_for(shape, LK_OUTPUTS_BY_INPUTS), NEW("layer", &place));
    LkLinear *layer = *place;
    lk_linear_to_blocks(layer, array("again", OUT, BYTE, bytes), bytes);
    lk_linear_free(layer);
}

EXPORT(lk_linear_to_blocks, HOT) {
    Shape shape = any_shape();
    size_t bytes = blocks_size(shape);
    LkLinear *layer = new_layer(shape);
    STATUS(handle("layer", layer), BLOCKS(OUT, bytes));
    lk_linear_free(layer);
}

EXPORT(lk_linear_forward, HOT) {
    size_t rows = extent(0, 40000);
    Shape shape = any_shape();
    size_t k = shape.inputs, n = shape.outputs;
    bool gaps = choice(2);
    size_t x_stride = gaps ? padded(k, rows) : k, stride = gaps ? padded(n, rows) : n;
    LkLinear *layer = new_layer(shape);
    STATUS(handle("layer", layer), size("rows", rows),
           matrix("x", IN, rows, k, x_stride), size("x_stride", x_stride),
           matrix("residual", IN | OPTIONAL, rows, n, stride),
           is_absent("residual") ? SIZE_MAX : size("residual_stride", stride),
           matrix("y", OUT, rows, n, stride), spoil("y_stride") ? n - 1 : size("y_stride", stride));
    lk_linear_free(layer);
}

static void query(size_t (*function)(const LkLinear *)) {
    LkLinear *layer = new_layer((Shape){3, 5, LK_STORE_F32});
    NUMBER(0, handle("layer", layer));
    lk_linear_free(layer);
}

EXPORT(lk_linear_inputs, HOT) { query(function); }
EXPORT(lk_linear_outputs, HOT) { query(function); }
EXPORT(lk_linear_bytes, HOT) { query(function); }
EXPORT(lk_linear_blocks_size, HOT) { query(function); }

EXPORT(lk_linear_free, PLAIN) {
    LkLinear *layer = choice(2) ? new_layer((Shape){3, 5, LK_STORE_F32}) : NULL;
    VOID(layer);
}
