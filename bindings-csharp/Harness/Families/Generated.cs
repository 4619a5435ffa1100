// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Harness.Families;

static unsafe class Generated
{
    public static void Test()
    {
        Replay(nameof(hpt_softmax), c =>
            Check(Call(hpt_softmax)(
                Tensor.Of(c, "in"), Tensor.Of(c, "out"), (long)c.Long("axis")) == Ok));
        Replay(nameof(hpt_log_softmax), c =>
            Check(Call(hpt_log_softmax)(
                Tensor.Of(c, "in"), Tensor.Of(c, "out"), (long)c.Long("axis")) == Ok));
        Replay(nameof(hpt_softmax_backward), c =>
            Check(Call(hpt_softmax_backward)(
                Tensor.Of(c, "y"), Tensor.Of(c, "dy"), Tensor.Of(c, "dx"),
                (long)c.Long("axis")) == Ok));
        Replay(nameof(hpt_log_softmax_backward), c =>
            Check(Call(hpt_log_softmax_backward)(
                Tensor.Of(c, "y"), Tensor.Of(c, "dy"), Tensor.Of(c, "dx"),
                (long)c.Long("axis")) == Ok));
        Replay(nameof(lk_rms_norm), c =>
            Check(Call(lk_rms_norm)(
                Tensor.Of(c, "x"), Place(Tensor.Of(c, "weight")), (float)c.Double("epsilon"),
                Tensor.Of(c, "out")) == Ok));
        Replay(nameof(lk_rotary), c =>
            Check(Call(lk_rotary)(
                Tensor.Of(c, "x"), Tensor.Of(c, "cos"), Tensor.Of(c, "sin"),
                (RotaryLayout)c.Long("layout"), Tensor.Of(c, "out")) == Ok));
        Replay(nameof(lk_rotary_tables), c =>
            Check(Call(lk_rotary_tables)(
                (double)c.Double("base"), (long)c.Long("first_position"), Tensor.Of(c, "cos"),
                Tensor.Of(c, "sin")) == Ok));
        Replay(nameof(lk_gated_activation), c =>
            Check(Call(lk_gated_activation)(
                Tensor.Of(c, "gate"), Tensor.Of(c, "up"), (Activation)c.Long("activation"),
                c.Array<float>("params"), Tensor.Of(c, "out")) == Ok));
        Replay(nameof(AddScalarU), c =>
            Call(AddScalarU)((float)c.Double("a"), c.Array<float>("dst"), (int)c.Long("c")));
        Replay(nameof(Scale), c =>
            Call(Scale)((float)c.Double("a"), c.Array<float>("dst"), (int)c.Long("c")));
        Replay(nameof(ScaleSrcU), c =>
            Call(ScaleSrcU)(
                (float)c.Double("a"), c.Array<float>("src"), c.Array<float>("dst"),
                (int)c.Long("c")));
        Replay(nameof(ScaleAddU), c =>
            Call(ScaleAddU)(
                (float)c.Double("a"), (float)c.Double("b"), c.Array<float>("dst"),
                (int)c.Long("c")));
        Replay(nameof(AddScaleU), c =>
            Call(AddScaleU)(
                (float)c.Double("a"), c.Array<float>("src"), c.Array<float>("dst"),
                (int)c.Long("c")));
        Replay(nameof(AddScaleCopyU), c =>
            Call(AddScaleCopyU)(
                (float)c.Double("a"), c.Array<float>("src"), c.Array<float>("base"),
                c.Array<float>("dst"), (int)c.Long("c")));
        Replay(nameof(AddU), c =>
            Call(AddU)(c.Array<float>("src"), c.Array<float>("dst"), (int)c.Long("c")));
        Replay(nameof(MulElementWiseU), c =>
            Call(MulElementWiseU)(
                c.Array<float>("x"), c.Array<float>("y"), c.Array<float>("dst"), (int)c.Long("c")));
        Replay(nameof(SdcaL1UpdateU), c =>
            Call(SdcaL1UpdateU)(
                (float)c.Double("primalUpdate"), c.Array<float>("src"),
                (float)c.Double("threshold"), c.Array<float>("v"), c.Array<float>("w"),
                (int)c.Long("c")));
        Replay(nameof(CalculateIntermediateVariablesNative), c =>
            Call(CalculateIntermediateVariablesNative)(
                (int)c.Long("fieldCount"), (int)c.Long("latentDim"), (int)c.Long("count"),
                c.Array<int>("fieldIndices"), c.Array<int>("featureIndices"),
                c.Array<float>("featureValues"), c.Array<float>("linearWeights"),
                c.Array<float>("latentWeights"), c.Array<float>("latentSum"),
                out *c.Array<float>("response")));
        Replay(nameof(CalculateGradientAndUpdateNative), c =>
            Call(CalculateGradientAndUpdateNative)(
                (float)c.Double("lambdaLinear"), (float)c.Double("lambdaLatent"),
                (float)c.Double("learningRate"), (int)c.Long("fieldCount"),
                (int)c.Long("latentDim"), (float)c.Double("weight"), (int)c.Long("count"),
                c.Array<int>("fieldIndices"), c.Array<int>("featureIndices"),
                c.Array<float>("featureValues"), c.Array<float>("latentSum"),
                (float)c.Double("slope"), c.Array<float>("linearWeights"),
                c.Array<float>("latentWeights"), c.Array<float>("linearAccum"),
                c.Array<float>("latentAccum")));
        Replay(nameof(MatMul), c =>
            Call(MatMul)(
                c.Array<float>("mat"), c.Array<float>("src"), c.Array<float>("dst"),
                (int)c.Long("crow"), (int)c.Long("ccol")));
        Replay(nameof(MatMulTran), c =>
            Call(MatMulTran)(
                c.Array<float>("mat"), c.Array<float>("src"), c.Array<float>("dst"),
                (int)c.Long("crow"), (int)c.Long("ccol")));
        Replay(nameof(MatMulP), c =>
            Call(MatMulP)(
                c.Array<float>("mat"), c.Array<int>("pos"), c.Array<float>("src"),
                (int)c.Long("posMin"), (int)c.Long("iposMin"), (int)c.Long("iposLim"),
                c.Array<float>("dst"), (int)c.Long("crow"), (int)c.Long("ccol")));
        Replay(nameof(Sum), c =>
            c.SetReal("return", Call(Sum)(c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(SumSqU), c =>
            c.SetReal("return", Call(SumSqU)(c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(SumSqDiffU), c =>
            c.SetReal("return", Call(SumSqDiffU)(
                (float)c.Double("mean"), c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(SumAbsU), c =>
            c.SetReal("return", Call(SumAbsU)(c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(SumAbsDiffU), c =>
            c.SetReal("return", Call(SumAbsDiffU)(
                (float)c.Double("mean"), c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(MaxAbsU), c =>
            c.SetReal("return", Call(MaxAbsU)(c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(MaxAbsDiffU), c =>
            c.SetReal("return", Call(MaxAbsDiffU)(
                (float)c.Double("mean"), c.Array<float>("src"), (int)c.Long("c"))));
        Replay(nameof(DotU), c =>
            c.SetReal("return", Call(DotU)(
                c.Array<float>("x"), c.Array<float>("y"), (int)c.Long("c"))));
        Replay(nameof(Dist2), c =>
            c.SetReal("return", Call(Dist2)(
                c.Array<float>("x"), c.Array<float>("y"), (int)c.Long("c"))));
        Replay(nameof(AddScaleSU), c =>
            Call(AddScaleSU)(
                (float)c.Double("a"), c.Array<float>("src"), c.Array<int>("idx"),
                c.Array<float>("dst"), (int)c.Long("c")));
        Replay(nameof(AddSU), c =>
            Call(AddSU)(
                c.Array<float>("src"), c.Array<int>("idx"), c.Array<float>("dst"),
                (int)c.Long("c")));
        Replay(nameof(DotSU), c =>
            c.SetReal("return", Call(DotSU)(
                c.Array<float>("dense"), c.Array<float>("src"), c.Array<int>("idx"),
                (int)c.Long("c"))));
        Replay(nameof(SdcaL1UpdateSU), c =>
            Call(SdcaL1UpdateSU)(
                (float)c.Double("primalUpdate"), c.Array<float>("src"), c.Array<int>("idx"),
                (float)c.Double("threshold"), c.Array<float>("v"), c.Array<float>("w"),
                (int)c.Long("c")));
        Replay(nameof(ZeroItemsU), c =>
            Call(ZeroItemsU)(
                c.Array<float>("dst"), (int)c.Long("c"), c.Array<int>("idx"), (int)c.Long("cidx")));
        Replay(nameof(ZeroMatrixItemsCore), c =>
            Call(ZeroMatrixItemsCore)(
                c.Array<float>("dst"), (int)c.Long("c"), (int)c.Long("ccol"),
                (int)c.Long("cfltRow"), c.Array<int>("idx"), (int)c.Long("cidx")));
        Replay(nameof(nts_Div), c =>
            Check(Call(nts_Div)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (float)c.Double("alpha"),
                (int)c.Long("leadingDim")) == Ok));
        Replay(nameof(nts_DivMe), c =>
            Check(Call(nts_DivMe)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), (float)c.Double("alpha"),
                (int)c.Long("leadingDim")) == Ok));
        Replay(nameof(nts_DivDim), c =>
            Check(Call(nts_DivDim)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (int)c.Long("n"),
                (float)c.Double("alpha")) == Ok));
        Replay(nameof(nts_GetDivDimIndex), c =>
            c.SetInteger("return", (long)Call(nts_GetDivDimIndex)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"))));
        Replay(nameof(nts_DivAuto), c =>
            Check(Call(nts_DivAuto)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (float)c.Double("alpha"),
                (int)c.Long("leadingDim")) == Ok));
        Replay(nameof(nts_DivBackward), c =>
            Check(Call(nts_DivBackward)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "dc"), Place(Tensor.Of(c, "da")),
                Place(Tensor.Of(c, "db"))) == Ok));
        Replay(nameof(nts_DivDimBackward), c =>
            Check(Call(nts_DivDimBackward)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "dc"), Place(Tensor.Of(c, "da")),
                Place(Tensor.Of(c, "db")), (int)c.Long("n")) == Ok));
        Replay(nameof(nts_Multiply), c =>
            Check(Call(nts_Multiply)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (float)c.Double("alpha"),
                (int)c.Long("leadingDim")) == Ok));
        Replay(nameof(nts_MultiplyMe), c =>
            Check(Call(nts_MultiplyMe)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), (float)c.Double("alpha"),
                (int)c.Long("leadingDim")) == Ok));
        Replay(nameof(nts_MultiplyDim), c =>
            Check(Call(nts_MultiplyDim)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (int)c.Long("n"),
                (float)c.Double("alpha")) == Ok));
        Replay(nameof(nts_Sum), c =>
            Check(Call(nts_Sum)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"),
                (float)c.Double("beta")) == Ok));
        Replay(nameof(nts_SumMe), c =>
            Check(Call(nts_SumMe)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), (float)c.Double("beta")) == Ok));
        Replay(nameof(nts_SumDim), c =>
            Check(Call(nts_SumDim)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (int)c.Long("n"),
                (float)c.Double("beta")) == Ok));
        Replay(nameof(nts_Sub), c =>
            Check(Call(nts_Sub)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"),
                (float)c.Double("beta")) == Ok));
        Replay(nameof(nts_SubMe), c =>
            Check(Call(nts_SubMe)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), (float)c.Double("beta")) == Ok));
        Replay(nameof(nts_SubDim), c =>
            Check(Call(nts_SubDim)(
                Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), (int)c.Long("n"),
                (float)c.Double("beta")) == Ok));
        Replay(nameof(SimdFloat32ToBFloat16), c =>
            Call(SimdFloat32ToBFloat16)(
                c.Array<float>("src"), (nuint)c.Long("size"), c.Array<ushort>("dst")));
        Replay(nameof(SimdBFloat16ToFloat32), c =>
            Call(SimdBFloat16ToFloat32)(
                c.Array<ushort>("src"), (nuint)c.Long("size"), c.Array<float>("dst")));
        Replay(nameof(SimdFloat32ToFloat16), c =>
            Call(SimdFloat32ToFloat16)(
                c.Array<float>("src"), (nuint)c.Long("size"), c.Array<ushort>("dst")));
        Replay(nameof(SimdFloat16ToFloat32), c =>
            Call(SimdFloat16ToFloat32)(
                c.Array<ushort>("src"), (nuint)c.Long("size"), c.Array<float>("dst")));
        Replay(nameof(SimdCosineDistance32f), c =>
            Call(SimdCosineDistance32f)(
                c.Array<float>("a"), c.Array<float>("b"), (nuint)c.Long("size"),
                out *c.Array<float>("distance")));
        Replay(nameof(SimdSynetRelu32f), c =>
            Call(SimdSynetRelu32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("slope"),
                c.Array<float>("dst")));
        Replay(nameof(SimdSynetElu32f), c =>
            Call(SimdSynetElu32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("alpha"),
                c.Array<float>("dst")));
        Replay(nameof(SimdSynetGelu32f), c =>
            Call(SimdSynetGelu32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetMish32f), c =>
            Call(SimdSynetMish32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("threshold"),
                c.Array<float>("dst")));
        Replay(nameof(SimdSynetSwish32f), c =>
            Call(SimdSynetSwish32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("slope"),
                c.Array<float>("dst")));
        Replay(nameof(SimdSynetSigmoid32f), c =>
            Call(SimdSynetSigmoid32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("slope"),
                c.Array<float>("dst")));
        Replay(nameof(SimdSynetTanh32f), c =>
            Call(SimdSynetTanh32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("slope"),
                c.Array<float>("dst")));
        Replay(nameof(SimdSynetHswish32f), c =>
            Call(SimdSynetHswish32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("shift"),
                (float)c.Double("scale"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetHardSigmoid32f), c =>
            Call(SimdSynetHardSigmoid32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("scale"),
                (float)c.Double("shift"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetRestrictRange32f), c =>
            Call(SimdSynetRestrictRange32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("lower"),
                (float)c.Double("upper"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetSoftplus32f), c =>
            Call(SimdSynetSoftplus32f)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("beta"),
                (float)c.Double("threshold"), c.Array<float>("dst")));
        Replay(nameof(SimdGemm32fNN), c =>
            Call(SimdGemm32fNN)(
                (nuint)c.Long("M"), (nuint)c.Long("N"), (nuint)c.Long("K"),
                (float)c.Double("alpha"), c.Array<float>("A"), (nuint)c.Long("lda"),
                c.Array<float>("B"), (nuint)c.Long("ldb"), (float)c.Double("beta"),
                c.Array<float>("C"), (nuint)c.Long("ldc")));
        Replay(nameof(SimdGemm32fNT), c =>
            Call(SimdGemm32fNT)(
                (nuint)c.Long("M"), (nuint)c.Long("N"), (nuint)c.Long("K"),
                (float)c.Double("alpha"), c.Array<float>("A"), (nuint)c.Long("lda"),
                c.Array<float>("B"), (nuint)c.Long("ldb"), (float)c.Double("beta"),
                c.Array<float>("C"), (nuint)c.Long("ldc")));
        Replay(nameof(SimdSynetInnerProductLayerForward), c =>
            Call(SimdSynetInnerProductLayerForward)(
                c.Array<float>("src"), c.Array<float>("weight"), c.Array<float>("bias"),
                (nuint)c.Long("count"), (nuint)c.Long("size"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetInnerProduct8i), c =>
            Call(SimdSynetInnerProduct8i)(
                (nuint)c.Long("M"), (nuint)c.Long("N"), (nuint)c.Long("K"), c.Array<byte>("src"),
                c.Array<sbyte>("weight"), c.Array<int>("dst"),
                (SimdSynetCompatibilityType)c.Long("compatibility")));
        Replay(nameof(SimdSynetPreluLayerForward), c =>
            Call(SimdSynetPreluLayerForward)(
                c.Array<float>("src"), c.Array<float>("slope"), (nuint)c.Long("channels"),
                (nuint)c.Long("spatial"), c.Array<float>("dst"),
                (SimdTensorFormatType)c.Long("format")));
        Replay(nameof(SimdSynetAddBias), c =>
            Call(SimdSynetAddBias)(
                c.Array<float>("bias"), (nuint)c.Long("channels"), (nuint)c.Long("spatial"),
                c.Array<float>("dst"), (SimdTensorFormatType)c.Long("format")));
        Replay(nameof(SimdSynetNormalizeLayerForwardV2), c =>
            Call(SimdSynetNormalizeLayerForwardV2)(
                c.Array<float>("src"), (nuint)c.Long("batch"), (nuint)c.Long("channels"),
                (nuint)c.Long("spatial"), c.Array<float>("scale"), c.Array<float>("shift"),
                (float)c.Double("eps"), (SimdTensorFormatType)c.Long("format"),
                c.Array<float>("buf"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetNormalizeLayerForward16bV2), c =>
            Call(SimdSynetNormalizeLayerForward16bV2)(
                c.Array<ushort>("src"), (nuint)c.Long("batch"), (nuint)c.Long("channels"),
                (nuint)c.Long("spatial"), c.Array<float>("scale"), c.Array<float>("shift"),
                (float)c.Double("eps"), (SimdTensorFormatType)c.Long("format"),
                c.Array<float>("buf"), c.Array<ushort>("dst")));
        Replay(nameof(SimdSynetQuantizeLinear), c =>
            Call(SimdSynetQuantizeLinear)(
                c.Array<float>("src"), (nuint)c.Long("size"), (float)c.Double("norm"),
                (int)c.Long("zero"), c.Array<byte>("dst")));
        Replay(nameof(SimdSynetDequantizeLinear), c =>
            Call(SimdSynetDequantizeLinear)(
                c.Array<byte>("src"), (nuint)c.Long("size"), (int)c.Long("bias"),
                (float)c.Double("norm"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetSoftmaxLayerForward), c =>
            Call(SimdSynetSoftmaxLayerForward)(
                c.Array<float>("src"), (nuint)c.Long("outer"), (nuint)c.Long("count"),
                (nuint)c.Long("inner"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetSoftmax32f), c =>
            Call(SimdSynetSoftmax32f)(
                c.Array<float>("src"), (nuint)c.Long("outer"), (nuint)c.Long("count"),
                (nuint)c.Long("inner"), c.Array<float>("dst")));
        Replay(nameof(SimdSynetSoftmax16b), c =>
            Call(SimdSynetSoftmax16b)(
                c.Array<ushort>("src"), (nuint)c.Long("outer"), (nuint)c.Long("count"),
                (nuint)c.Long("inner"), c.Array<ushort>("dst")));
        Replay(nameof(w2v_scopy), c =>
            Call(w2v_scopy)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY")));
        Replay(nameof(w2v_saxpy), c =>
            Call(w2v_saxpy)(
                (int)c.Long("N"), (float)c.Double("alpha"), c.Array<float>("X"),
                (int)c.Long("incX"), c.Array<float>("Y"), (int)c.Long("incY")));
        Replay(nameof(w2v_sdot), c =>
            c.SetReal("return", Call(w2v_sdot)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY"))));
        Replay(nameof(w2v_dsdot), c =>
            c.SetReal("return", Call(w2v_dsdot)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY"))));
        Replay(nameof(w2v_snrm2), c =>
            c.SetReal("return", Call(w2v_snrm2)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"))));
        Replay(nameof(w2v_sscal), c =>
            Call(w2v_sscal)(
                (int)c.Long("N"), (float)c.Double("alpha"), c.Array<float>("X"),
                (int)c.Long("incX")));
        Replay(nameof(our_dot), c =>
            c.SetReal("return", Call(our_dot)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY"))));
        Replay(nameof(our_dot_float), c =>
            c.SetReal("return", Call(our_dot_float)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY"))));
        Replay(nameof(our_dot_double), c =>
            c.SetReal("return", Call(our_dot_double)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY"))));
        Replay(nameof(our_dot_noblas), c =>
            c.SetReal("return", Call(our_dot_noblas)(
                (int)c.Long("N"), c.Array<float>("X"), (int)c.Long("incX"), c.Array<float>("Y"),
                (int)c.Long("incY"))));
        Replay(nameof(our_saxpy), c =>
            Call(our_saxpy)(
                (int)c.Long("N"), (float)c.Double("alpha"), c.Array<float>("X"),
                (int)c.Long("incX"), c.Array<float>("Y"), (int)c.Long("incY")));
        Replay(nameof(our_saxpy_noblas), c =>
            Call(our_saxpy_noblas)(
                (int)c.Long("N"), (float)c.Double("alpha"), c.Array<float>("X"),
                (int)c.Long("incX"), c.Array<float>("Y"), (int)c.Long("incY")));
    }
}
