/* simd.h: the FP32 inner product, in its v6 and v7 forms. */

#include <lanekit/simd.h>

#include "harness.h"

static void v6(const Case *c) {
    void *context = CALL(SimdSynetInnerProduct32fInit)(
        integer(c, "batch"), integer(c, "input"), integer(c, "output"), integer(c, "transpose"),
        integer(c, "activation"));
    SimdBool internal = SimdFalse;
    CALL(SimdSynetInnerProduct32fSetParams)(context, array(c, "weight"), &internal,
                                            array(c, "bias"), array(c, "params"));
    CHECK(internal == SimdTrue);
    CHECK(CALL(SimdSynetInnerProduct32fInternalBufferSize)(context) >= length(c, "weight"));
    CALL(SimdSynetInnerProduct32fForward)(context, array(c, "src"), array(c, "dst"));
    CALL(SimdRelease)(context);
}

static void v7(const Case *c) {
    SimdBool constant = integer(c, "constB"), internal = !constant;
    void *context = CALL(SimdSynetInnerProduct32fInitV7)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), integer(c, "transB"), constant,
        integer(c, "hasBias"), integer(c, "activation"));
    const float *b = array(c, "B");
    CALL(SimdSynetInnerProduct32fSetParams)(context, constant ? b : NULL, &internal,
                                            array(c, "bias"), array(c, "params"));
    CHECK(internal == constant);
    if (constant) {
        CHECK(CALL(SimdSynetInnerProduct32fInternalBufferSize)(context) >= length(c, "B"));
    }
    float *buf = blank(CALL(SimdSynetInnerProduct32fExternalBufferSize)(context), sizeof *buf);
    CALL(SimdSynetInnerProduct32fForwardV7)(context, array(c, "A"), constant ? NULL : b, buf,
                                            array(c, "C"));
    CALL(SimdRelease)(context);
}

/* The pointer alone decides whether there is a bias, and each call may bring other weights. */
static void changing_weights(void) {
    void *context = CALL(SimdSynetInnerProduct32fInitV7)(1, 2, 3, SimdTrue, SimdFalse, SimdFalse,
                                                         SimdConvolutionActivationIdentity);
    const float *a = PLACE(float, 1, 2, 3);
    float *c = blank(2, sizeof *c);
    CALL(SimdSynetInnerProduct32fSetParams)(context, NULL, NULL, PLACE(float, 10, 20), NULL);
    CALL(SimdSynetInnerProduct32fForwardV7)(context, a, PLACE(float, 1, 0, 0, 1, 1, 1), NULL, c);
    CHECK(HOLDS(float, c, 11, 26));

    CALL(SimdSynetInnerProduct32fSetParams)(context, NULL, NULL, NULL, NULL);
    CALL(SimdSynetInnerProduct32fForwardV7)(context, a, PLACE(float, 0, 0, 1, 2, 1, 0), NULL, c);
    CHECK(HOLDS(float, c, 3, 4));
    check_accepted("changing weights");

    CALL(SimdSynetInnerProduct32fForwardV7)(context, a, NULL, NULL, c);
    check_refused(LK_INVALID_ARGUMENT, "`B`");
    CHECK(HOLDS(float, c, 3, 4));
    CALL(SimdRelease)(context);
}

static void refusal(void) {
    CHECK(CALL(SimdSynetInnerProduct32fInit)(1, 1, 1, SimdFalse, -1) == NULL);
    check_refused(LK_INVALID_ARGUMENT, "`activation`");
    CHECK(CALL(SimdSynetInnerProduct32fInitV7)(1, 0, 1, SimdFalse, SimdTrue, SimdTrue,
                                               SimdConvolutionActivationIdentity) == NULL);
    check_refused(LK_INVALID_ARGUMENT, "`N`");
    CHECK(CALL(SimdSynetInnerProduct32fExternalBufferSize)(NULL) == 0);
    check_refused(LK_INVALID_ARGUMENT, "`context`");
}

void test_simd_inner_product_32f(void) {
    replay("SimdSynetInnerProduct32fForward", v6);
    replay("SimdSynetInnerProduct32fForwardV7", v7);
    changing_weights();
    refusal();
}
