/* Generated: edit src/ffi/ and run `make headers`. */

#include <lanekit/hpt.h>
#include <lanekit/attention.h>
#include <lanekit/mlnet.h>
#include <lanekit/niutensor.h>
#include <lanekit/simd.h>
#include <lanekit/word2vec.h>

#include "harness.h"

static void call_hpt_softmax(const Case *c) {
    CHECK(CALL(hpt_softmax)(tensor(c, "in"), tensor(c, "out"), integer(c, "axis")) == LK_OK);
}

static void call_hpt_log_softmax(const Case *c) {
    CHECK(CALL(hpt_log_softmax)(tensor(c, "in"), tensor(c, "out"), integer(c, "axis")) == LK_OK);
}

static void call_hpt_softmax_backward(const Case *c) {
    CHECK(CALL(hpt_softmax_backward)(
        tensor(c, "y"), tensor(c, "dy"), tensor(c, "dx"), integer(c, "axis")) == LK_OK);
}

static void call_hpt_log_softmax_backward(const Case *c) {
    CHECK(CALL(hpt_log_softmax_backward)(
        tensor(c, "y"), tensor(c, "dy"), tensor(c, "dx"), integer(c, "axis")) == LK_OK);
}

static void call_lk_rms_norm(const Case *c) {
    CHECK(CALL(lk_rms_norm)(
        tensor(c, "x"), tensor(c, "weight"), real(c, "epsilon"), tensor(c, "out")) == LK_OK);
}

static void call_lk_rotary(const Case *c) {
    CHECK(CALL(lk_rotary)(
        tensor(c, "x"), tensor(c, "cos"), tensor(c, "sin"), integer(c, "layout"),
        tensor(c, "out")) == LK_OK);
}

static void call_lk_rotary_tables(const Case *c) {
    CHECK(CALL(lk_rotary_tables)(
        real(c, "base"), integer(c, "first_position"), tensor(c, "cos"),
        tensor(c, "sin")) == LK_OK);
}

static void call_lk_gated_activation(const Case *c) {
    CHECK(CALL(lk_gated_activation)(
        tensor(c, "gate"), tensor(c, "up"), integer(c, "activation"), array(c, "params"),
        tensor(c, "out")) == LK_OK);
}

static void call_AddScalarU(const Case *c) {
    CALL(AddScalarU)(real(c, "a"), array(c, "dst"), integer(c, "c"));
}

static void call_Scale(const Case *c) {
    CALL(Scale)(real(c, "a"), array(c, "dst"), integer(c, "c"));
}

static void call_ScaleSrcU(const Case *c) {
    CALL(ScaleSrcU)(real(c, "a"), array(c, "src"), array(c, "dst"), integer(c, "c"));
}

static void call_ScaleAddU(const Case *c) {
    CALL(ScaleAddU)(real(c, "a"), real(c, "b"), array(c, "dst"), integer(c, "c"));
}

static void call_AddScaleU(const Case *c) {
    CALL(AddScaleU)(real(c, "a"), array(c, "src"), array(c, "dst"), integer(c, "c"));
}

static void call_AddScaleCopyU(const Case *c) {
    CALL(AddScaleCopyU)(
        real(c, "a"), array(c, "src"), array(c, "base"), array(c, "dst"), integer(c, "c"));
}

static void call_AddU(const Case *c) {
    CALL(AddU)(array(c, "src"), array(c, "dst"), integer(c, "c"));
}

static void call_MulElementWiseU(const Case *c) {
    CALL(MulElementWiseU)(array(c, "x"), array(c, "y"), array(c, "dst"), integer(c, "c"));
}

static void call_SdcaL1UpdateU(const Case *c) {
    CALL(SdcaL1UpdateU)(
        real(c, "primalUpdate"), array(c, "src"), real(c, "threshold"), array(c, "v"),
        array(c, "w"), integer(c, "c"));
}

static void call_CalculateIntermediateVariablesNative(const Case *c) {
    CALL(CalculateIntermediateVariablesNative)(
        integer(c, "fieldCount"), integer(c, "latentDim"), integer(c, "count"),
        array(c, "fieldIndices"), array(c, "featureIndices"), array(c, "featureValues"),
        array(c, "linearWeights"), array(c, "latentWeights"), array(c, "latentSum"),
        array(c, "response"));
}

static void call_CalculateGradientAndUpdateNative(const Case *c) {
    CALL(CalculateGradientAndUpdateNative)(
        real(c, "lambdaLinear"), real(c, "lambdaLatent"), real(c, "learningRate"),
        integer(c, "fieldCount"), integer(c, "latentDim"), real(c, "weight"), integer(c, "count"),
        array(c, "fieldIndices"), array(c, "featureIndices"), array(c, "featureValues"),
        array(c, "latentSum"), real(c, "slope"), array(c, "linearWeights"),
        array(c, "latentWeights"), array(c, "linearAccum"), array(c, "latentAccum"));
}

static void call_MatMul(const Case *c) {
    CALL(MatMul)(
        array(c, "mat"), array(c, "src"), array(c, "dst"), integer(c, "crow"), integer(c, "ccol"));
}

static void call_MatMulTran(const Case *c) {
    CALL(MatMulTran)(
        array(c, "mat"), array(c, "src"), array(c, "dst"), integer(c, "crow"), integer(c, "ccol"));
}

static void call_MatMulP(const Case *c) {
    CALL(MatMulP)(
        array(c, "mat"), array(c, "pos"), array(c, "src"), integer(c, "posMin"),
        integer(c, "iposMin"), integer(c, "iposLim"), array(c, "dst"), integer(c, "crow"),
        integer(c, "ccol"));
}

static void call_Sum(const Case *c) {
    set_real(c, "return", CALL(Sum)(array(c, "src"), integer(c, "c")));
}

static void call_SumSqU(const Case *c) {
    set_real(c, "return", CALL(SumSqU)(array(c, "src"), integer(c, "c")));
}

static void call_SumSqDiffU(const Case *c) {
    set_real(c, "return", CALL(SumSqDiffU)(real(c, "mean"), array(c, "src"), integer(c, "c")));
}

static void call_SumAbsU(const Case *c) {
    set_real(c, "return", CALL(SumAbsU)(array(c, "src"), integer(c, "c")));
}

static void call_SumAbsDiffU(const Case *c) {
    set_real(c, "return", CALL(SumAbsDiffU)(real(c, "mean"), array(c, "src"), integer(c, "c")));
}

static void call_MaxAbsU(const Case *c) {
    set_real(c, "return", CALL(MaxAbsU)(array(c, "src"), integer(c, "c")));
}

static void call_MaxAbsDiffU(const Case *c) {
    set_real(c, "return", CALL(MaxAbsDiffU)(real(c, "mean"), array(c, "src"), integer(c, "c")));
}

static void call_DotU(const Case *c) {
    set_real(c, "return", CALL(DotU)(array(c, "x"), array(c, "y"), integer(c, "c")));
}

static void call_Dist2(const Case *c) {
    set_real(c, "return", CALL(Dist2)(array(c, "x"), array(c, "y"), integer(c, "c")));
}

static void call_AddScaleSU(const Case *c) {
    CALL(AddScaleSU)(
        real(c, "a"), array(c, "src"), array(c, "idx"), array(c, "dst"), integer(c, "c"));
}

static void call_AddSU(const Case *c) {
    CALL(AddSU)(array(c, "src"), array(c, "idx"), array(c, "dst"), integer(c, "c"));
}

static void call_DotSU(const Case *c) {
    set_real(c, "return", CALL(DotSU)(
        array(c, "dense"), array(c, "src"), array(c, "idx"), integer(c, "c")));
}

static void call_SdcaL1UpdateSU(const Case *c) {
    CALL(SdcaL1UpdateSU)(
        real(c, "primalUpdate"), array(c, "src"), array(c, "idx"), real(c, "threshold"),
        array(c, "v"), array(c, "w"), integer(c, "c"));
}

static void call_ZeroItemsU(const Case *c) {
    CALL(ZeroItemsU)(array(c, "dst"), integer(c, "c"), array(c, "idx"), integer(c, "cidx"));
}

static void call_ZeroMatrixItemsCore(const Case *c) {
    CALL(ZeroMatrixItemsCore)(
        array(c, "dst"), integer(c, "c"), integer(c, "ccol"), integer(c, "cfltRow"),
        array(c, "idx"), integer(c, "cidx"));
}

static void call_nts_Div(const Case *c) {
    CHECK(CALL(nts_Div)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), real(c, "alpha"),
        integer(c, "leadingDim")) == LK_OK);
}

static void call_nts_DivMe(const Case *c) {
    CHECK(CALL(nts_DivMe)(
        tensor(c, "a"), tensor(c, "b"), real(c, "alpha"), integer(c, "leadingDim")) == LK_OK);
}

static void call_nts_DivDim(const Case *c) {
    CHECK(CALL(nts_DivDim)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), integer(c, "n"),
        real(c, "alpha")) == LK_OK);
}

static void call_nts_GetDivDimIndex(const Case *c) {
    set_integer(c, "return", CALL(nts_GetDivDimIndex)(tensor(c, "a"), tensor(c, "b")));
}

static void call_nts_DivAuto(const Case *c) {
    CHECK(CALL(nts_DivAuto)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), real(c, "alpha"),
        integer(c, "leadingDim")) == LK_OK);
}

static void call_nts_DivBackward(const Case *c) {
    CHECK(CALL(nts_DivBackward)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "dc"), tensor(c, "da"),
        tensor(c, "db")) == LK_OK);
}

static void call_nts_DivDimBackward(const Case *c) {
    CHECK(CALL(nts_DivDimBackward)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "dc"), tensor(c, "da"), tensor(c, "db"),
        integer(c, "n")) == LK_OK);
}

static void call_nts_Multiply(const Case *c) {
    CHECK(CALL(nts_Multiply)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), real(c, "alpha"),
        integer(c, "leadingDim")) == LK_OK);
}

static void call_nts_MultiplyMe(const Case *c) {
    CHECK(CALL(nts_MultiplyMe)(
        tensor(c, "a"), tensor(c, "b"), real(c, "alpha"), integer(c, "leadingDim")) == LK_OK);
}

static void call_nts_MultiplyDim(const Case *c) {
    CHECK(CALL(nts_MultiplyDim)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), integer(c, "n"),
        real(c, "alpha")) == LK_OK);
}

static void call_nts_Sum(const Case *c) {
    CHECK(CALL(nts_Sum)(tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), real(c, "beta")) == LK_OK);
}

static void call_nts_SumMe(const Case *c) {
    CHECK(CALL(nts_SumMe)(tensor(c, "a"), tensor(c, "b"), real(c, "beta")) == LK_OK);
}

static void call_nts_SumDim(const Case *c) {
    CHECK(CALL(nts_SumDim)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), integer(c, "n"), real(c, "beta")) == LK_OK);
}

static void call_nts_Sub(const Case *c) {
    CHECK(CALL(nts_Sub)(tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), real(c, "beta")) == LK_OK);
}

static void call_nts_SubMe(const Case *c) {
    CHECK(CALL(nts_SubMe)(tensor(c, "a"), tensor(c, "b"), real(c, "beta")) == LK_OK);
}

static void call_nts_SubDim(const Case *c) {
    CHECK(CALL(nts_SubDim)(
        tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), integer(c, "n"), real(c, "beta")) == LK_OK);
}

static void call_SimdFloat32ToBFloat16(const Case *c) {
    CALL(SimdFloat32ToBFloat16)(array(c, "src"), integer(c, "size"), array(c, "dst"));
}

static void call_SimdBFloat16ToFloat32(const Case *c) {
    CALL(SimdBFloat16ToFloat32)(array(c, "src"), integer(c, "size"), array(c, "dst"));
}

static void call_SimdFloat32ToFloat16(const Case *c) {
    CALL(SimdFloat32ToFloat16)(array(c, "src"), integer(c, "size"), array(c, "dst"));
}

static void call_SimdFloat16ToFloat32(const Case *c) {
    CALL(SimdFloat16ToFloat32)(array(c, "src"), integer(c, "size"), array(c, "dst"));
}

static void call_SimdCosineDistance32f(const Case *c) {
    CALL(SimdCosineDistance32f)(
        array(c, "a"), array(c, "b"), integer(c, "size"), array(c, "distance"));
}

static void call_SimdSynetRelu32f(const Case *c) {
    CALL(SimdSynetRelu32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "slope")), array(c, "dst"));
}

static void call_SimdSynetElu32f(const Case *c) {
    CALL(SimdSynetElu32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "alpha")), array(c, "dst"));
}

static void call_SimdSynetGelu32f(const Case *c) {
    CALL(SimdSynetGelu32f)(array(c, "src"), integer(c, "size"), array(c, "dst"));
}

static void call_SimdSynetMish32f(const Case *c) {
    CALL(SimdSynetMish32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "threshold")), array(c, "dst"));
}

static void call_SimdSynetSwish32f(const Case *c) {
    CALL(SimdSynetSwish32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "slope")), array(c, "dst"));
}

static void call_SimdSynetSigmoid32f(const Case *c) {
    CALL(SimdSynetSigmoid32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "slope")), array(c, "dst"));
}

static void call_SimdSynetTanh32f(const Case *c) {
    CALL(SimdSynetTanh32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "slope")), array(c, "dst"));
}

static void call_SimdSynetHswish32f(const Case *c) {
    CALL(SimdSynetHswish32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "shift")),
        PLACE(float, real(c, "scale")), array(c, "dst"));
}

static void call_SimdSynetHardSigmoid32f(const Case *c) {
    CALL(SimdSynetHardSigmoid32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "scale")),
        PLACE(float, real(c, "shift")), array(c, "dst"));
}

static void call_SimdSynetRestrictRange32f(const Case *c) {
    CALL(SimdSynetRestrictRange32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "lower")),
        PLACE(float, real(c, "upper")), array(c, "dst"));
}

static void call_SimdSynetSoftplus32f(const Case *c) {
    CALL(SimdSynetSoftplus32f)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "beta")),
        PLACE(float, real(c, "threshold")), array(c, "dst"));
}

static void call_SimdGemm32fNN(const Case *c) {
    CALL(SimdGemm32fNN)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), PLACE(float, real(c, "alpha")),
        array(c, "A"), integer(c, "lda"), array(c, "B"), integer(c, "ldb"),
        PLACE(float, real(c, "beta")), array(c, "C"), integer(c, "ldc"));
}

static void call_SimdGemm32fNT(const Case *c) {
    CALL(SimdGemm32fNT)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), PLACE(float, real(c, "alpha")),
        array(c, "A"), integer(c, "lda"), array(c, "B"), integer(c, "ldb"),
        PLACE(float, real(c, "beta")), array(c, "C"), integer(c, "ldc"));
}

static void call_SimdSynetInnerProductLayerForward(const Case *c) {
    CALL(SimdSynetInnerProductLayerForward)(
        array(c, "src"), array(c, "weight"), array(c, "bias"), integer(c, "count"),
        integer(c, "size"), array(c, "dst"));
}

static void call_SimdSynetInnerProduct8i(const Case *c) {
    CALL(SimdSynetInnerProduct8i)(
        integer(c, "M"), integer(c, "N"), integer(c, "K"), array(c, "src"), array(c, "weight"),
        array(c, "dst"), integer(c, "compatibility"));
}

static void call_SimdSynetPreluLayerForward(const Case *c) {
    CALL(SimdSynetPreluLayerForward)(
        array(c, "src"), array(c, "slope"), integer(c, "channels"), integer(c, "spatial"),
        array(c, "dst"), integer(c, "format"));
}

static void call_SimdSynetAddBias(const Case *c) {
    CALL(SimdSynetAddBias)(
        array(c, "bias"), integer(c, "channels"), integer(c, "spatial"), array(c, "dst"),
        integer(c, "format"));
}

static void call_SimdSynetNormalizeLayerForwardV2(const Case *c) {
    CALL(SimdSynetNormalizeLayerForwardV2)(
        array(c, "src"), integer(c, "batch"), integer(c, "channels"), integer(c, "spatial"),
        array(c, "scale"), array(c, "shift"), PLACE(float, real(c, "eps")), integer(c, "format"),
        array(c, "buf"), array(c, "dst"));
}

static void call_SimdSynetNormalizeLayerForward16bV2(const Case *c) {
    CALL(SimdSynetNormalizeLayerForward16bV2)(
        array(c, "src"), integer(c, "batch"), integer(c, "channels"), integer(c, "spatial"),
        array(c, "scale"), array(c, "shift"), PLACE(float, real(c, "eps")), integer(c, "format"),
        array(c, "buf"), array(c, "dst"));
}

static void call_SimdSynetQuantizeLinear(const Case *c) {
    CALL(SimdSynetQuantizeLinear)(
        array(c, "src"), integer(c, "size"), PLACE(float, real(c, "norm")), integer(c, "zero"),
        array(c, "dst"));
}

static void call_SimdSynetDequantizeLinear(const Case *c) {
    CALL(SimdSynetDequantizeLinear)(
        array(c, "src"), integer(c, "size"), integer(c, "bias"), PLACE(float, real(c, "norm")),
        array(c, "dst"));
}

static void call_SimdSynetSoftmaxLayerForward(const Case *c) {
    CALL(SimdSynetSoftmaxLayerForward)(
        array(c, "src"), integer(c, "outer"), integer(c, "count"), integer(c, "inner"),
        array(c, "dst"));
}

static void call_SimdSynetSoftmax32f(const Case *c) {
    CALL(SimdSynetSoftmax32f)(
        array(c, "src"), integer(c, "outer"), integer(c, "count"), integer(c, "inner"),
        array(c, "dst"));
}

static void call_SimdSynetSoftmax16b(const Case *c) {
    CALL(SimdSynetSoftmax16b)(
        array(c, "src"), integer(c, "outer"), integer(c, "count"), integer(c, "inner"),
        array(c, "dst"));
}

static void call_w2v_scopy(const Case *c) {
    CALL(w2v_scopy)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY")));
}

static void call_w2v_saxpy(const Case *c) {
    CALL(w2v_saxpy)(
        PLACE(int, integer(c, "N")), PLACE(float, real(c, "alpha")), array(c, "X"),
        PLACE(int, integer(c, "incX")), array(c, "Y"), PLACE(int, integer(c, "incY")));
}

static void call_w2v_sdot(const Case *c) {
    set_real(c, "return", CALL(w2v_sdot)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY"))));
}

static void call_w2v_dsdot(const Case *c) {
    set_real(c, "return", CALL(w2v_dsdot)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY"))));
}

static void call_w2v_snrm2(const Case *c) {
    set_real(c, "return", CALL(w2v_snrm2)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX"))));
}

static void call_w2v_sscal(const Case *c) {
    CALL(w2v_sscal)(
        PLACE(int, integer(c, "N")), PLACE(float, real(c, "alpha")), array(c, "X"),
        PLACE(int, integer(c, "incX")));
}

static void call_our_dot(const Case *c) {
    set_real(c, "return", CALL(our_dot)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY"))));
}

static void call_our_dot_float(const Case *c) {
    set_real(c, "return", CALL(our_dot_float)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY"))));
}

static void call_our_dot_double(const Case *c) {
    set_real(c, "return", CALL(our_dot_double)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY"))));
}

static void call_our_dot_noblas(const Case *c) {
    set_real(c, "return", CALL(our_dot_noblas)(
        PLACE(int, integer(c, "N")), array(c, "X"), PLACE(int, integer(c, "incX")), array(c, "Y"),
        PLACE(int, integer(c, "incY"))));
}

static void call_our_saxpy(const Case *c) {
    CALL(our_saxpy)(
        PLACE(int, integer(c, "N")), PLACE(float, real(c, "alpha")), array(c, "X"),
        PLACE(int, integer(c, "incX")), array(c, "Y"), PLACE(int, integer(c, "incY")));
}

static void call_our_saxpy_noblas(const Case *c) {
    CALL(our_saxpy_noblas)(
        PLACE(int, integer(c, "N")), PLACE(float, real(c, "alpha")), array(c, "X"),
        PLACE(int, integer(c, "incX")), array(c, "Y"), PLACE(int, integer(c, "incY")));
}

#define REPLAY(f) replay(#f, call_##f)

void test_generated(void) {
    REPLAY(hpt_softmax);
    REPLAY(hpt_log_softmax);
    REPLAY(hpt_softmax_backward);
    REPLAY(hpt_log_softmax_backward);
    REPLAY(lk_rms_norm);
    REPLAY(lk_rotary);
    REPLAY(lk_rotary_tables);
    REPLAY(lk_gated_activation);
    REPLAY(AddScalarU);
    REPLAY(Scale);
    REPLAY(ScaleSrcU);
    REPLAY(ScaleAddU);
    REPLAY(AddScaleU);
    REPLAY(AddScaleCopyU);
    REPLAY(AddU);
    REPLAY(MulElementWiseU);
    REPLAY(SdcaL1UpdateU);
    REPLAY(CalculateIntermediateVariablesNative);
    REPLAY(CalculateGradientAndUpdateNative);
    REPLAY(MatMul);
    REPLAY(MatMulTran);
    REPLAY(MatMulP);
    REPLAY(Sum);
    REPLAY(SumSqU);
    REPLAY(SumSqDiffU);
    REPLAY(SumAbsU);
    REPLAY(SumAbsDiffU);
    REPLAY(MaxAbsU);
    REPLAY(MaxAbsDiffU);
    REPLAY(DotU);
    REPLAY(Dist2);
    REPLAY(AddScaleSU);
    REPLAY(AddSU);
    REPLAY(DotSU);
    REPLAY(SdcaL1UpdateSU);
    REPLAY(ZeroItemsU);
    REPLAY(ZeroMatrixItemsCore);
    REPLAY(nts_Div);
    REPLAY(nts_DivMe);
    REPLAY(nts_DivDim);
    REPLAY(nts_GetDivDimIndex);
    REPLAY(nts_DivAuto);
    REPLAY(nts_DivBackward);
    REPLAY(nts_DivDimBackward);
    REPLAY(nts_Multiply);
    REPLAY(nts_MultiplyMe);
    REPLAY(nts_MultiplyDim);
    REPLAY(nts_Sum);
    REPLAY(nts_SumMe);
    REPLAY(nts_SumDim);
    REPLAY(nts_Sub);
    REPLAY(nts_SubMe);
    REPLAY(nts_SubDim);
    REPLAY(SimdFloat32ToBFloat16);
    REPLAY(SimdBFloat16ToFloat32);
    REPLAY(SimdFloat32ToFloat16);
    REPLAY(SimdFloat16ToFloat32);
    REPLAY(SimdCosineDistance32f);
    REPLAY(SimdSynetRelu32f);
    REPLAY(SimdSynetElu32f);
    REPLAY(SimdSynetGelu32f);
    REPLAY(SimdSynetMish32f);
    REPLAY(SimdSynetSwish32f);
    REPLAY(SimdSynetSigmoid32f);
    REPLAY(SimdSynetTanh32f);
    REPLAY(SimdSynetHswish32f);
    REPLAY(SimdSynetHardSigmoid32f);
    REPLAY(SimdSynetRestrictRange32f);
    REPLAY(SimdSynetSoftplus32f);
    REPLAY(SimdGemm32fNN);
    REPLAY(SimdGemm32fNT);
    REPLAY(SimdSynetInnerProductLayerForward);
    REPLAY(SimdSynetInnerProduct8i);
    REPLAY(SimdSynetPreluLayerForward);
    REPLAY(SimdSynetAddBias);
    REPLAY(SimdSynetNormalizeLayerForwardV2);
    REPLAY(SimdSynetNormalizeLayerForward16bV2);
    REPLAY(SimdSynetQuantizeLinear);
    REPLAY(SimdSynetDequantizeLinear);
    REPLAY(SimdSynetSoftmaxLayerForward);
    REPLAY(SimdSynetSoftmax32f);
    REPLAY(SimdSynetSoftmax16b);
    REPLAY(w2v_scopy);
    REPLAY(w2v_saxpy);
    REPLAY(w2v_sdot);
    REPLAY(w2v_dsdot);
    REPLAY(w2v_snrm2);
    REPLAY(w2v_sscal);
    REPLAY(our_dot);
    REPLAY(our_dot_float);
    REPLAY(our_dot_double);
    REPLAY(our_dot_noblas);
    REPLAY(our_saxpy);
    REPLAY(our_saxpy_noblas);
}
