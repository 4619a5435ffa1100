/* simd.h: the activations of one array. */

#include <lanekit/simd.h>

#include "harness.h"

static void gelu(const Case *c) {
    CALL(SimdSynetGelu32f)(array(c, "src"), integer(c, "size"), array(c, "dst"));
}

/* An activation with one parameter, or with two. */

static void one(const Case *c, __typeof__(SimdSynetRelu32f) *function, const char *key) {
    function(array(c, "src"), integer(c, "size"), real_pointer(c, key), array(c, "dst"));
}

static void two(const Case *c, __typeof__(SimdSynetHswish32f) *function, const char *first,
                const char *second) {
    function(array(c, "src"), integer(c, "size"), real_pointer(c, first), real_pointer(c, second),
             array(c, "dst"));
}

static void relu(const Case *c) { one(c, CALL(SimdSynetRelu32f), "slope"); }
static void elu(const Case *c) { one(c, CALL(SimdSynetElu32f), "alpha"); }
static void mish(const Case *c) { one(c, CALL(SimdSynetMish32f), "threshold"); }
static void swish(const Case *c) { one(c, CALL(SimdSynetSwish32f), "slope"); }
static void sigmoid(const Case *c) { one(c, CALL(SimdSynetSigmoid32f), "slope"); }
static void hyperbolic_tangent(const Case *c) { one(c, CALL(SimdSynetTanh32f), "slope"); }

static void hard_swish(const Case *c) {
    two(c, CALL(SimdSynetHswish32f), "shift", "scale");
}

static void hard_sigmoid(const Case *c) {
    two(c, CALL(SimdSynetHardSigmoid32f), "scale", "shift");
}

static void restrict_range(const Case *c) {
    two(c, CALL(SimdSynetRestrictRange32f), "lower", "upper");
}

static void softplus(const Case *c) {
    two(c, CALL(SimdSynetSoftplus32f), "beta", "threshold");
}

static void in_place(void) {
    float *x = PLACE(float, -4, 3, -1);
    CALL(SimdSynetRelu32f)(x, 3, PLACE(float, 2), x);
    CHECK(HOLDS(float, x, -8, 3, -2));
}

static void refusal(void) {
    float *y = blank(1, sizeof *y);
    CALL(SimdSynetElu32f)(PLACE(float, 1), 1, NULL, y);
    check_refused(LK_INVALID_ARGUMENT, "`alpha`");
    CHECK(is_blank(y, sizeof *y));
}

void test_simd_activations(void) {
    replay("SimdSynetGelu32f", gelu);
    replay("SimdSynetRelu32f", relu);
    replay("SimdSynetElu32f", elu);
    replay("SimdSynetMish32f", mish);
    replay("SimdSynetSwish32f", swish);
    replay("SimdSynetSigmoid32f", sigmoid);
    replay("SimdSynetTanh32f", hyperbolic_tangent);
    replay("SimdSynetHswish32f", hard_swish);
    replay("SimdSynetHardSigmoid32f", hard_sigmoid);
    replay("SimdSynetRestrictRange32f", restrict_range);
    replay("SimdSynetSoftplus32f", softplus);
    in_place();
    refusal();
}
