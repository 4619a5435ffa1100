/* mlnet.h */

#include <math.h>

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

/* The vector routines: where each leaves its result, and the fields that are its arguments. */

#define ARRAY(key) array(c, #key)
#define INT(key) integer(c, #key)
#define REAL(key) real(c, #key)
#define WRITES(call) call
#define RETURNS(call) set_real(c, "return", call)

#define ROUTINES(X) \
    X(WRITES, AddScalarU, REAL(a), ARRAY(dst), INT(c)) \
    X(WRITES, Scale, REAL(a), ARRAY(dst), INT(c)) \
    X(WRITES, ScaleSrcU, REAL(a), ARRAY(src), ARRAY(dst), INT(c)) \
    X(WRITES, ScaleAddU, REAL(a), REAL(b), ARRAY(dst), INT(c)) \
    X(WRITES, AddScaleU, REAL(a), ARRAY(src), ARRAY(dst), INT(c)) \
    X(WRITES, AddScaleCopyU, REAL(a), ARRAY(src), ARRAY(base), ARRAY(dst), INT(c)) \
    X(WRITES, AddU, ARRAY(src), ARRAY(dst), INT(c)) \
    X(WRITES, MulElementWiseU, ARRAY(x), ARRAY(y), ARRAY(dst), INT(c)) \
    X(WRITES, SdcaL1UpdateU, REAL(primalUpdate), ARRAY(src), REAL(threshold), ARRAY(v), ARRAY(w), \
      INT(c)) \
    X(RETURNS, Sum, ARRAY(src), INT(c)) \
    X(RETURNS, SumSqU, ARRAY(src), INT(c)) \
    X(RETURNS, SumSqDiffU, REAL(mean), ARRAY(src), INT(c)) \
    X(RETURNS, SumAbsU, ARRAY(src), INT(c)) \
    X(RETURNS, SumAbsDiffU, REAL(mean), ARRAY(src), INT(c)) \
    X(RETURNS, MaxAbsU, ARRAY(src), INT(c)) \
    X(RETURNS, MaxAbsDiffU, REAL(mean), ARRAY(src), INT(c)) \
    X(RETURNS, DotU, ARRAY(x), ARRAY(y), INT(c)) \
    X(RETURNS, Dist2, ARRAY(x), ARRAY(y), INT(c)) \
    X(WRITES, AddScaleSU, REAL(a), ARRAY(src), ARRAY(idx), ARRAY(dst), INT(c)) \
    X(WRITES, AddSU, ARRAY(src), ARRAY(idx), ARRAY(dst), INT(c)) \
    X(RETURNS, DotSU, ARRAY(dense), ARRAY(src), ARRAY(idx), INT(c)) \
    X(WRITES, SdcaL1UpdateSU, REAL(primalUpdate), ARRAY(src), ARRAY(idx), REAL(threshold), \
      ARRAY(v), ARRAY(w), INT(c)) \
    X(WRITES, ZeroItemsU, ARRAY(dst), INT(c), ARRAY(idx), INT(cidx)) \
    X(WRITES, ZeroMatrixItemsCore, ARRAY(dst), INT(c), INT(ccol), INT(cfltRow), ARRAY(idx), \
      INT(cidx)) \
    X(WRITES, MatMul, ARRAY(mat), ARRAY(src), ARRAY(dst), INT(crow), INT(ccol)) \
    X(WRITES, MatMulTran, ARRAY(mat), ARRAY(src), ARRAY(dst), INT(crow), INT(ccol)) \
    X(WRITES, MatMulP, ARRAY(mat), ARRAY(pos), ARRAY(src), INT(posMin), INT(iposMin), \
      INT(iposLim), ARRAY(dst), INT(crow), INT(ccol))

#define DEFINE(RESULT, f, ...) \
    static void call_##f(const Case *c) { RESULT(CALL(f)(__VA_ARGS__)); }
#define REPLAY(RESULT, f, ...) replay(#f, call_##f);

ROUTINES(DEFINE)

static void vector_refusals(void) {
    const float *ones = PLACE(float, 1, 1);
    float *dst = blank(1, sizeof *dst);
    CALL(AddSU)(ones, PLACE(int, 0, -1), dst, 2);
    check_refused(LK_INVALID_ARGUMENT, "`idx[1]`");
    CHECK(is_blank(dst, sizeof *dst));
    CHECK(isnan(CALL(DotU)(ones, NULL, 2)));
    check_refused(LK_INVALID_ARGUMENT, "`y`");
}

static void ffm_refusal(void) {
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
    ROUTINES(REPLAY)
    vector_refusals();
    ffm_refusal();
}
