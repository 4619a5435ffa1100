/* attention.h */

#include <math.h>

#include <lanekit/attention.h>

#include "harness.h"

static LkTensor *matrix(float *data, int64_t rows, int64_t cols) {
    return floats(data, 2, PLACE(int64_t, rows, cols));
}

/* One head of two tokens, each of size 1. */
static LkTensor *head(float *data) {
    return floats(data, 3, PLACE(int64_t, 1, 2, 1));
}

/* The scores are 0 and 1 times the scale, and the values 2 and 6. */
static void attention(void) {
    LkTensor *q = head(PLACE(float, 1, 1)), *k = head(PLACE(float, 0, 1));
    LkTensor *v = head(PLACE(float, 2, 6));
    float *out = blank(2, sizeof *out);
    CHECK(CALL(lk_attention)(q, k, v, NULL, NULL, head(out)) == LK_OK);
    CHECK(fabs(out[0] - (2 + 6 * exp(1)) / (1 + exp(1))) < 1e-5 && out[1] == out[0]);
    LkTensor *mask = matrix(PLACE(float, -INFINITY, 0, 1, 0), 2, 2);
    CHECK(CALL(lk_attention)(q, k, v, mask, NULL, head(out)) == LK_OK);
    CHECK(HOLDS(float, out, 6, 4));

    LkAttentionOptions options;
    memset(&options, 0xFF, sizeof options);
    CHECK(CALL(lk_attention_options_init)(&options, sizeof options) == LK_OK);
    CHECK(options.struct_size == sizeof options && options.causal == 0 && options.scale == 0);
    options.causal = 1;
    options.scale = 1000;
    CHECK(CALL(lk_attention)(q, k, v, NULL, &options, head(out)) == LK_OK);
    CHECK(HOLDS(float, out, 2, 6));

    CHECK(CALL(lk_attention)(q, k, mask, NULL, NULL, head(out)) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`v->shape`");
}

static void rms_norm(void) {
    float *x = PLACE(float, 1, -5);
    CHECK(CALL(lk_rms_norm)(vector(x, 2), vector(PLACE(float, 8, 4), 2), 3, vector(x, 2)) == LK_OK);
    CHECK(HOLDS(float, x, 2, -5));
    CHECK(CALL(lk_rms_norm)(vector(x, 2), NULL, 1.5f, vector(x, 2)) == LK_OK);
    CHECK(HOLDS(float, x, 0.5f, -1.25f));
}

/* The first pair makes a quarter turn, and the second a half turn. */
static void rotary(void) {
    LkTensor *x = vector(PLACE(float, 1, 2, 3, 4, 5), 5), *out = vector(blank(5, sizeof(float)), 5);
    LkTensor *cosines = vector(PLACE(float, 0, -1), 2), *sines = vector(PLACE(float, 1, 0), 2);
    CHECK(CALL(lk_rotary)(x, cosines, sines, LK_ROTARY_HALVES, out) == LK_OK);
    CHECK(HOLDS(float, out->data, -3, -2, 1, -4, 5));
    CHECK(CALL(lk_rotary)(x, cosines, sines, LK_ROTARY_INTERLEAVED, out) == LK_OK);
    CHECK(HOLDS(float, out->data, -2, 1, -3, -4, 5));
}

static void rotary_tables(void) {
    float *cosines = blank(2, sizeof *cosines), *sines = blank(2, sizeof *sines);
    CHECK(CALL(lk_rotary_tables)(100, 3, matrix(cosines, 1, 2), matrix(sines, 1, 2)) == LK_OK);
    CHECK(HOLDS(float, cosines, cos(3), cos(0.3)) && HOLDS(float, sines, sin(3), sin(0.3)));
}

static void gated_activation(void) {
    LkTensor *gate = vector(PLACE(float, 3, -4), 2), *up = vector(PLACE(float, 5, 7), 2);
    CHECK(CALL(lk_gated_activation)(gate, up, LK_LEAKY_RELU, PLACE(float, 0.5f), up) == LK_OK);
    CHECK(HOLDS(float, up->data, 15, -14));
}

void test_attention(void) {
    attention();
    rms_norm();
    rotary();
    rotary_tables();
    gated_activation();
}
