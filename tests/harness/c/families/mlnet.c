/* mlnet.h */

#include <lanekit/mlnet.h>

#include "harness.h"

static void forward(const Case *c) {
    CALL(CalculateIntermediateVariablesNative)(
        integer(c, "fieldCount"), integer(c, "latentDim"), integer(c, "count"),
        array(c, "fieldIndices"), array(c, "featureIndices"), array(c, "featureValues"),
        array(c, "linearWeights"), array(c, "latentWeights"), array(c, "latentSum"),
        array(c, "response"));
}

static void update(const Case *c) {
    CALL(CalculateGradientAndUpdateNative)(
        real(c, "lambdaLinear"), real(c, "lambdaLatent"), real(c, "learningRate"),
        integer(c, "fieldCount"), integer(c, "latentDim"), real(c, "weight"), integer(c, "count"),
        array(c, "fieldIndices"), array(c, "featureIndices"), array(c, "featureValues"),
        array(c, "latentSum"), real(c, "slope"), array(c, "linearWeights"),
        array(c, "latentWeights"), array(c, "linearAccum"), array(c, "latentAccum"));
}

static void refusal(void) {
    const float *ones = PLACE(float, 1, 1);
    float *sum = blank(1, sizeof *sum), *response = blank(1, sizeof *response);
    CALL(CalculateIntermediateVariablesNative)(1, 1, 2, PLACE(int, 0, 1), PLACE(int, 0, 1), ones,
                                               ones, ones, sum, response);
    check_refused(LK_INVALID_ARGUMENT, "`fieldIndices[1]`");
    CHECK(is_blank(sum, sizeof *sum) && is_blank(response, sizeof *response));
}

void test_mlnet(void) {
    replay("CalculateIntermediateVariablesNative", forward);
    replay("CalculateGradientAndUpdateNative", update);
    refusal();
}
