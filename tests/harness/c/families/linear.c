/* linear.h */

#include <math.h>

#include <lanekit/linear.h>
#include <lanekit/simd.h>

#include "harness.h"

static LkLinearOptions default_options(void) {
    LkLinearOptions options;
    memset(&options, 0xFF, sizeof options);
    CHECK(CALL(lk_linear_options_init)(&options, sizeof options) == LK_OK);
    CHECK(options.struct_size == sizeof options && options.layout == LK_OUTPUTS_BY_INPUTS);
    CHECK(options.storage == LK_STORE_F32 && options.activation == LK_IDENTITY);
    CHECK(options.reserved == 0 && options.params == NULL);
    return options;
}

static LkLinear *new_layer(size_t inputs, size_t outputs, const float *weights, const float *bias,
                           const LkLinearOptions *options) {
    LkLinear *layer;
    CHECK(CALL(lk_linear_new)(inputs, outputs, weights, bias, options, &layer) == LK_OK);
    CHECK(CALL(lk_linear_inputs)(layer) == inputs && CALL(lk_linear_outputs)(layer) == outputs);
    return layer;
}

static float *dense_forward(const LkLinear *layer, size_t rows, const float *x) {
    float *y = blank(rows * CALL(lk_linear_outputs)(layer), sizeof *y);
    CHECK(CALL(lk_linear_forward)(layer, rows, x, 0, NULL, 0, y, 0) == LK_OK);
    return y;
}

/* Three inputs and two outputs. Without the residual, the rows are (-1, 6) and (7, -2). */
static void fused_steps(LkWeightLayout layout, float *weights) {
    float *bias = PLACE(float, 1, -2), *slopes = PLACE(float, 0.5f, 0.25f);
    LkLinearOptions options = default_options();
    options.layout = layout;
    options.activation = LK_PRELU;
    options.params = slopes;
    LkLinear *layer = new_layer(3, 2, weights, bias, &options);
    /* The layer has its own copies. */
    *weights = *bias = *slopes = NAN;

    const float *x = PLACE(float, 1, 2, 4, NAN, 4, -2, -2);
    const float *residual = PLACE(float, 10, 20, NAN, NAN, NAN, 30, 40);
    float *y = blank(5, sizeof *y);
    CHECK(CALL(lk_linear_forward)(layer, 2, x, 4, residual, 5, y, 3) == LK_OK);
    CHECK(HOLDS(float, y, 9, 26) && is_blank(y + 2, sizeof *y) && HOLDS(float, y + 3, 37, 38));
    CHECK(CALL(lk_linear_forward)(layer, 2, x, 4, y, 3, y, 3) == LK_OK);
    CHECK(HOLDS(float, y, 8, 32) && is_blank(y + 2, sizeof *y) && HOLDS(float, y + 3, 44, 36));
    CALL(lk_linear_free)(layer);
}

/* 257 times 259. Only the weight is rounded to bfloat16, where it is 260. */
static void stored_as(LkWeightStorage storage, float product) {
    LkLinearOptions options = default_options();
    options.storage = storage;
    LkLinear *layer = new_layer(1, 1, PLACE(float, 259), NULL, &options);
    CHECK(*dense_forward(layer, 1, PLACE(float, 257)) == product);
    CALL(lk_linear_free)(layer);
}

/* One weight that makes the scale 2, and the byte that has its code. */
static void blocks(LkWeightStorage storage, size_t size, float weight, uint8_t code) {
    LkLinearOptions options = default_options();
    options.storage = storage;
    LkLinear *layer = new_layer(1, 1, PLACE(float, weight), NULL, &options);
    uint8_t *bytes = blank(size, 1);
    CHECK(CALL(lk_linear_blocks_size)(layer) == size);
    CHECK(CALL(lk_linear_to_blocks)(layer, bytes, size) == LK_OK);
    CHECK(HOLDS(uint8_t, bytes, 0, 0x40, code));
    CALL(lk_linear_free)(layer);

    const float *bias = PLACE(float, 1);
    CHECK(CALL(lk_linear_from_blocks)(1, 1, bytes, size, bias, &options, &layer) == LK_OK);
    CHECK(*dense_forward(layer, 1, PLACE(float, 127)) == 127 * weight + 1);
    CALL(lk_linear_free)(layer);
}

static void held_bytes(LkWeightStorage storage, size_t weight_size) {
    enum { SIDE = 384, COUNT = SIDE * SIDE };
    LkLinearOptions options = default_options();
    options.storage = storage;
    LkLinear *layer = new_layer(SIDE, SIDE, blank(COUNT, sizeof(float)), NULL, &options);
    size_t bytes = CALL(lk_linear_bytes)(layer);
    CHECK(bytes >= COUNT * weight_size && bytes <= 1.1 * COUNT * weight_size);
    CALL(lk_linear_free)(layer);
}

/* What an activation makes of x when it is given no parameters. */
static double usual_activation(LkActivation activation, double x) {
    double sigmoid = 1 / (1 + exp(-x)), softplus = log1p(exp(x));
    double hard_sigmoid = fmin(fmax(x / 6 + 0.5, 0), 1);
    switch (activation) {
    case LK_IDENTITY: return x;
    case LK_RELU: return fmax(x, 0);
    case LK_LEAKY_RELU: return x > 0 ? x : 0.01 * x;
    case LK_CLAMP: return fmin(fmax(x, 0), 6);
    case LK_ELU: return x > 0 ? x : expm1(x);
    case LK_HARD_SWISH: return x * hard_sigmoid;
    case LK_MISH: return x * tanh(softplus);
    case LK_HARD_SIGMOID: return hard_sigmoid;
    case LK_SWISH: return x * sigmoid;
    case LK_GELU: return x * (1 + erf(x / sqrt(2))) / 2;
    case LK_SIGMOID: return sigmoid;
    case LK_TANH: return tanh(x);
    case LK_SOFTPLUS: return softplus;
    default: fail("activation %d has no usual parameters", activation);
    }
}

static void usual_parameters(void) {
    const float *x = PLACE(float, -4, -0.75f, 1.5f, 7);
    LkLinearOptions options = default_options();
    for (LkActivation activation = LK_IDENTITY; activation <= LK_SOFTPLUS; activation++) {
        if (activation == LK_PRELU) {
            continue;
        }
        options.activation = activation;
        LkLinear *layer = new_layer(1, 1, PLACE(float, 1), NULL, &options);
        const float *y = dense_forward(layer, 4, x);
        for (int i = 0; i < 4; i++) {
            double want = usual_activation(activation, x[i]);
            CHECK(fabs(y[i] - want) <= 2e-6 + 4e-6 * fabs(want));
        }
        CALL(lk_linear_free)(layer);
    }
}

/* Values whose sums depend on the order of their terms. */
static float *wave(size_t count, double step) {
    float *values = blank(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = sin(step * (i + 1));
    }
    return values;
}

static void same_bits_as_simd(void) {
    enum { M = 7, N = 19, K = 67 };
    const float *x = wave(M * K, 1), *weights = wave(N * K, 2), *bias = wave(N, 3);
    float *want = blank(M * N, sizeof *want);
    void *context =
        CALL(SimdSynetInnerProduct32fInit)(M, K, N, SimdTrue, SimdConvolutionActivationIdentity);
    CALL(SimdSynetInnerProduct32fSetParams)(context, weights, NULL, bias, NULL);
    CALL(SimdSynetInnerProduct32fForward)(context, x, want);
    CALL(SimdRelease)(context);
    check_accepted("the Simd context");

    LkLinear *layer = new_layer(K, N, weights, bias, NULL);
    for (size_t rows = 1; rows <= M; rows++) {
        CHECK(memcmp(dense_forward(layer, rows, x), want, rows * N * sizeof *want) == 0);
    }
    CALL(lk_linear_free)(layer);
}

static void refusal(void) {
    const float *ones = PLACE(float, 1, 1, 1, 1);
    LkLinearOptions options = default_options();
    options.activation = LK_PRELU;
    LkLinear *layer;
    CHECK(CALL(lk_linear_new)(2, 1, ones, NULL, &options, &layer) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "params`");

    layer = new_layer(2, 1, ones, NULL, NULL);
    float *y = blank(2, sizeof *y);
    CHECK(CALL(lk_linear_forward)(layer, 2, ones, 1, NULL, 0, y, 0) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`x_stride`");
    CHECK(is_blank(y, 2 * sizeof *y));
    CALL(lk_linear_free)(layer);

    CHECK(CALL(lk_linear_inputs)(NULL) == 0);
    check_refused(LK_INVALID_ARGUMENT, "`layer`");
    CALL(lk_linear_free)(NULL);
    check_accepted("freeing NULL");
}

void test_linear(void) {
    fused_steps(LK_OUTPUTS_BY_INPUTS, PLACE(float, 1, 0, -1, 0, 2, 1));
    fused_steps(LK_INPUTS_BY_OUTPUTS, PLACE(float, 1, 0, 0, 2, -1, 1));
    stored_as(LK_STORE_F32, 257 * 259);
    stored_as(LK_STORE_BF16, 257 * 260);
    stored_as(LK_STORE_F16, 257 * 259);
    blocks(LK_STORE_Q8_0, 34, 254, 127);
    blocks(LK_STORE_Q4_0, 18, -16, 0x80);
    held_bytes(LK_STORE_F32, sizeof(float));
    held_bytes(LK_STORE_BF16, sizeof(uint16_t));
    usual_parameters();
    same_bits_as_simd();
    refusal();
}
