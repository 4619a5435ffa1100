/* Generated: edit src/ffi/ and run `make headers`. */

#include <lanekit/hpt.h>
#include <lanekit/mlnet.h>
#include <lanekit/niutensor.h>
#include <lanekit/simd.h>

#include "tensor.h"

EXPORT(hpt_softmax_backward, HOT) {
    Form form = any_form();
    int axis = choice(2);
    STATUS(
        tensor("y", IN, form), tensor("dy", IN, form), tensor("dx", OUT, form),
        checked_axis("axis", axis));
}

EXPORT(hpt_log_softmax_backward, HOT) {
    Form form = any_form();
    int axis = choice(2);
    STATUS(
        tensor("y", IN, form), tensor("dy", IN, form), tensor("dx", OUT, form),
        checked_axis("axis", axis));
}

EXPORT(AddScalarU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(ones ? 1 : 0.125, array("dst", UPDATED, F32, c_), count("c", c_));
}

EXPORT(Scale, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(ones ? 1 : 0.125, array("dst", UPDATED, F32, c_), count("c", c_));
}

EXPORT(ScaleSrcU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(ones ? 1 : 0.125, array("src", IN, F32, c_), array("dst", OUT, F32, c_), count("c", c_));
}

EXPORT(ScaleAddU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(ones ? 1 : 0.125, ones ? 1 : 0.25, array("dst", UPDATED, F32, c_), count("c", c_));
}

EXPORT(AddScaleU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        ones ? 1 : 0.125, array("src", IN, F32, c_), array("dst", UPDATED, F32, c_),
        count("c", c_));
}

EXPORT(AddScaleCopyU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        ones ? 1 : 0.125, array("src", IN, F32, c_), array("base", IN, F32, c_),
        array("dst", OUT, F32, c_), count("c", c_));
}

EXPORT(AddU, HOT) {
    size_t c_ = extent(0, 400000);
    VOID(array("src", IN, F32, c_), array("dst", UPDATED, F32, c_), count("c", c_));
}

EXPORT(MulElementWiseU, HOT) {
    size_t c_ = extent(0, 400000);
    VOID(
        array("x", IN, F32, c_), array("y", IN, F32, c_), array("dst", OUT, F32, c_),
        count("c", c_));
}

EXPORT(SdcaL1UpdateU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        ones ? 1 : 0.125, array("src", IN, F32, c_), ones ? 1 : 0.25, array("v", UPDATED, F32, c_),
        array("w", OUT, F32, c_), count("c", c_));
}

EXPORT(MatMul, HOT) {
    size_t crow_ = extent(0, 40000);
    size_t ccol_ = extent(0, 40000);
    VOID(
        array("mat", IN, F32, crow_ * ccol_), array("src", IN, F32, ccol_),
        array("dst", OUT, F32, crow_), count("crow", crow_), count("ccol", ccol_));
}

EXPORT(MatMulTran, HOT) {
    size_t crow_ = extent(0, 40000);
    size_t ccol_ = extent(0, 40000);
    VOID(
        array("mat", IN, F32, ccol_ * crow_), array("src", IN, F32, ccol_),
        array("dst", OUT, F32, crow_), count("crow", crow_), count("ccol", ccol_));
}

EXPORT(Sum, HOT) {
    size_t c_ = extent(0, 400000);
    NUMBER(NAN, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(SumSqU, HOT) {
    size_t c_ = extent(0, 400000);
    NUMBER(NAN, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(SumSqDiffU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    NUMBER(NAN, ones ? 1 : 0.125, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(SumAbsU, HOT) {
    size_t c_ = extent(0, 400000);
    NUMBER(NAN, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(SumAbsDiffU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    NUMBER(NAN, ones ? 1 : 0.125, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(MaxAbsU, HOT) {
    size_t c_ = extent(0, 400000);
    NUMBER(NAN, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(MaxAbsDiffU, HOT) {
    size_t c_ = extent(0, 400000);
    bool ones = choice(2);
    NUMBER(NAN, ones ? 1 : 0.125, array("src", IN, F32, c_), count("c", c_));
}

EXPORT(DotU, HOT) {
    size_t c_ = extent(0, 400000);
    NUMBER(NAN, array("x", IN, F32, c_), array("y", IN, F32, c_), count("c", c_));
}

EXPORT(Dist2, HOT) {
    size_t c_ = extent(0, 400000);
    NUMBER(NAN, array("x", IN, F32, c_), array("y", IN, F32, c_), count("c", c_));
}

EXPORT(nts_DivBackward, HOT) {
    Form form = any_form();
    STATUS(
        tensor("a", IN, form), tensor("b", IN, form), tensor("dc", IN, form),
        tensor("da", UPDATED | OPTIONAL, form), tensor("db", UPDATED | OPTIONAL, form));
}

EXPORT(nts_Sum, HOT) {
    Form form = any_form();
    bool ones = choice(2);
    STATUS(tensor("a", IN, form), tensor("b", IN, form), tensor("c", OUT, form), ones ? 1 : 0.125);
}

EXPORT(nts_SumMe, HOT) {
    Form form = any_form();
    bool ones = choice(2);
    STATUS(tensor("a", UPDATED, form), tensor("b", IN, form), ones ? 1 : 0.125);
}

EXPORT(nts_Sub, HOT) {
    Form form = any_form();
    bool ones = choice(2);
    STATUS(tensor("a", IN, form), tensor("b", IN, form), tensor("c", OUT, form), ones ? 1 : 0.125);
}

EXPORT(nts_SubMe, HOT) {
    Form form = any_form();
    bool ones = choice(2);
    STATUS(tensor("a", UPDATED, form), tensor("b", IN, form), ones ? 1 : 0.125);
}

EXPORT(SimdFloat32ToBFloat16, HOT) {
    size_t size_ = extent(0, 400000);
    VOID(array("src", IN, F32, size_), size("size", size_), array("dst", OUT, BF16, size_));
}

EXPORT(SimdBFloat16ToFloat32, HOT) {
    size_t size_ = extent(0, 400000);
    VOID(array("src", IN, BF16, size_), size("size", size_), array("dst", OUT, F32, size_));
}

EXPORT(SimdFloat32ToFloat16, HOT) {
    size_t size_ = extent(0, 400000);
    VOID(array("src", IN, F32, size_), size("size", size_), array("dst", OUT, F16, size_));
}

EXPORT(SimdFloat16ToFloat32, HOT) {
    size_t size_ = extent(0, 400000);
    VOID(array("src", IN, F16, size_), size("size", size_), array("dst", OUT, F32, size_));
}

EXPORT(SimdCosineDistance32f, HOT) {
    size_t size_ = extent(0, 400000);
    VOID(
        array("a", IN, F32, size_), array("b", IN, F32, size_), size("size", size_),
        array("distance", OUT, F32, 1));
}

EXPORT(SimdSynetRelu32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("slope", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetElu32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("alpha", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetGelu32f, HOT) {
    size_t size_ = extent(0, 400000);
    VOID(array("src", IN, F32, size_), size("size", size_), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetMish32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("threshold", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetSwish32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("slope", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetSigmoid32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("slope", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetTanh32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("slope", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetHswish32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("shift", IN, float, ones ? 1 : 0.125), ONE("scale", IN, float, ones ? 1 : 0.25),
        array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetHardSigmoid32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("scale", IN, float, ones ? 1 : 0.125), ONE("shift", IN, float, ones ? 1 : 0.25),
        array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetRestrictRange32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_),
        ONE("lower", IN, float, ones ? 1 : 0.125), ONE("upper", IN, float, ones ? 1 : 0.25),
        array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetSoftplus32f, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_), ONE("beta", IN, float, ones ? 1 : 0.125),
        ONE("threshold", IN, float, ones ? 1 : 0.25), array("dst", OUT, F32, size_));
}

EXPORT(SimdGemm32fNN, HOT) {
    size_t M_ = extent(0, 40000);
    size_t N_ = extent(0, 40000);
    size_t K_ = extent(0, 40000);
    bool gaps = choice(2);
    size_t lda_ = gaps ? padded(K_, M_) : K_;
    size_t ldb_ = gaps ? padded(N_, K_) : N_;
    size_t ldc_ = gaps ? padded(N_, M_) : N_;
    bool ones = choice(2);
    VOID(
        size("M", M_), size("N", N_), size("K", K_), ONE("alpha", IN, float, ones ? 1 : 0.125),
        strided("A", IN, F32, (Layout){M_, K_, lda_, 1}), size("lda", lda_),
        strided("B", IN, F32, (Layout){K_, N_, ldb_, 1}), size("ldb", ldb_),
        ONE("beta", IN, float, ones ? 1 : 0.25),
        strided("C", UPDATED, F32, (Layout){M_, N_, ldc_, 1}), size("ldc", ldc_));
}

EXPORT(SimdGemm32fNT, HOT) {
    size_t M_ = extent(0, 40000);
    size_t N_ = extent(0, 40000);
    size_t K_ = extent(0, 40000);
    bool gaps = choice(2);
    size_t lda_ = gaps ? padded(K_, M_) : K_;
    size_t ldb_ = gaps ? padded(K_, N_) : K_;
    size_t ldc_ = gaps ? padded(N_, M_) : N_;
    bool ones = choice(2);
    VOID(
        size("M", M_), size("N", N_), size("K", K_), ONE("alpha", IN, float, ones ? 1 : 0.125),
        strided("A", IN, F32, (Layout){M_, K_, lda_, 1}), size("lda", lda_),
        strided("B", IN, F32, (Layout){N_, K_, ldb_, 1}), size("ldb", ldb_),
        ONE("beta", IN, float, ones ? 1 : 0.25),
        strided("C", UPDATED, F32, (Layout){M_, N_, ldc_, 1}), size("ldc", ldc_));
}

EXPORT(SimdSynetInnerProductLayerForward, HOT) {
    size_t count_ = extent(0, 40000);
    size_t size_ = extent(0, 40000);
    VOID(
        array("src", IN, F32, size_), array("weight", IN, F32, count_ * size_),
        array("bias", IN | OPTIONAL, F32, count_), size("count", count_), size("size", size_),
        array("dst", OUT, F32, count_));
}

EXPORT(SimdSynetPreluLayerForward, HOT) {
    size_t channels_ = extent(0, 40000);
    size_t spatial_ = extent(0, 40000);
    int format_ = (int[]){SimdTensorFormatNchw, SimdTensorFormatNhwc}[choice(2)];
    VOID(
        array("src", IN, F32, channels_ * spatial_), array("slope", IN, F32, channels_),
        size("channels", channels_), size("spatial", spatial_),
        array("dst", OUT, F32, channels_ * spatial_), known("format", format_));
}

EXPORT(SimdSynetAddBias, HOT) {
    size_t channels_ = extent(0, 40000);
    size_t spatial_ = extent(0, 40000);
    int format_ = (int[]){SimdTensorFormatNchw, SimdTensorFormatNhwc}[choice(2)];
    VOID(
        array("bias", IN, F32, channels_), size("channels", channels_), size("spatial", spatial_),
        array("dst", UPDATED, F32, channels_ * spatial_), known("format", format_));
}

EXPORT(SimdSynetNormalizeLayerForwardV2, HOT) {
    size_t batch_ = factor(9);
    size_t channels_ = factor(9);
    size_t spatial_ = factor(9);
    bool ones = choice(2);
    int format_ = (int[]){SimdTensorFormatNchw, SimdTensorFormatNhwc}[choice(2)];
    VOID(
        array("src", IN, F32, batch_ * channels_ * spatial_), size("batch", batch_),
        size("channels", channels_), size("spatial", spatial_), array("scale", IN, F32, channels_),
        array("shift", IN, F32, channels_), ONE("eps", IN, float, ones ? 1 : 0.125),
        known("format", format_), nowhere(), array("dst", OUT, F32, batch_ * channels_ * spatial_));
}

EXPORT(SimdSynetNormalizeLayerForward16bV2, HOT) {
    size_t batch_ = factor(9);
    size_t channels_ = factor(9);
    size_t spatial_ = factor(9);
    bool ones = choice(2);
    int format_ = (int[]){SimdTensorFormatNchw, SimdTensorFormatNhwc}[choice(2)];
    VOID(
        array("src", IN, BF16, batch_ * channels_ * spatial_), size("batch", batch_),
        size("channels", channels_), size("spatial", spatial_), array("scale", IN, F32, channels_),
        array("shift", IN, F32, channels_), ONE("eps", IN, float, ones ? 1 : 0.125),
        known("format", format_), nowhere(),
        array("dst", OUT, BF16, batch_ * channels_ * spatial_));
}

EXPORT(SimdSynetQuantizeLinear, HOT) {
    size_t size_ = extent(0, 400000);
    bool ones = choice(2);
    int zero_ = choice(2);
    VOID(
        array("src", IN, F32, size_), size("size", size_), ONE("norm", IN, float, ones ? 1 : 0.125),
        zero_, array("dst", OUT, BYTE, size_));
}

EXPORT(SimdSynetDequantizeLinear, HOT) {
    size_t size_ = extent(0, 400000);
    int bias_ = choice(2);
    bool ones = choice(2);
    VOID(
        array("src", IN, BYTE, size_), size("size", size_), bias_,
        ONE("norm", IN, float, ones ? 1 : 0.125), array("dst", OUT, F32, size_));
}

EXPORT(SimdSynetSoftmaxLayerForward, HOT) {
    size_t outer_ = factor(9);
    size_t count_ = factor(9);
    size_t inner_ = factor(9);
    VOID(
        array("src", IN, F32, outer_ * count_ * inner_), size("outer", outer_),
        size("count", count_), size("inner", inner_),
        array("dst", OUT, F32, outer_ * count_ * inner_));
}

EXPORT(SimdSynetSoftmax32f, HOT) {
    size_t outer_ = factor(9);
    size_t count_ = factor(9);
    size_t inner_ = factor(9);
    VOID(
        array("src", IN, F32, outer_ * count_ * inner_), size("outer", outer_),
        size("count", count_), size("inner", inner_),
        array("dst", OUT, F32, outer_ * count_ * inner_));
}

EXPORT(SimdSynetSoftmax16b, HOT) {
    size_t outer_ = factor(9);
    size_t count_ = factor(9);
    size_t inner_ = factor(9);
    VOID(
        array("src", IN, BF16, outer_ * count_ * inner_), size("outer", outer_),
        size("count", count_), size("inner", inner_),
        array("dst", OUT, BF16, outer_ * count_ * inner_));
}
