namespace Lanekit.Harness.Families;

/// <summary>simd.h: the bfloat16 inner product, in its v6 and v7 forms.</summary>
static unsafe class SimdInnerProduct16b
{
    public static void Test()
    {
        Replay(nameof(SimdSynetInnerProduct16bForward), Forward);
        Check(RoundedProduct(bias: true) == 256 * 260 + 0.5f);
        Check(RoundedProduct(bias: false) == 256 * 260);
        Refusal();
    }

    static SimdTensorDataType Type(Case c, string key) => (SimdTensorDataType)c.Int(key);

    static void* V6Context(Case c, float* weight)
    {
        void* context = Call(SimdSynetInnerProduct16bInit)(
            c.Size("M"), c.Size("N"), c.Size("K"), Type(c, "typeA"), Type(c, "typeB"),
            Type(c, "typeC"), c.Flag("transB"), c.Flag("constB"), c.Flag("hasBias"));
        Call(SimdSynetInnerProduct16bSetParams)(context, weight, c.Floats("bias"));
        return context;
    }

    static void* V7Context(Case c, float* weight)
    {
        void* context = Call(SimdSynetInnerProduct16bInitV7)(
            c.Size("M"), c.Size("N"), c.Size("K"), Type(c, "typeA"), Type(c, "typeB"),
            Type(c, "typeC"), c.Flag("transB"), c.Flag("constB"), c.Flag("hasBias"),
            c.Activation);
        Call(SimdSynetInnerProduct16bSetParamsV7)(
            context, weight, c.Floats("bias"), c.Floats("params"));
        return context;
    }

    static void Forward(Case c)
    {
        bool constant = c.Flag("constB");
        float* weight = constant ? c.Floats("B") : null;
        void* context = c.Length("activation") > 0 ? V7Context(c, weight) : V6Context(c, weight);
        if (constant)
        {
            nuint held = Call(SimdSynetInnerProduct16bInternalBufferSize)(context);
            Check(held >= 2 * (nuint)c.Length("B"));
        }
        Check(Text(Call(SimdSynetInnerProduct16bInfo)(context)) != "");
        byte* b = constant ? null : c.Array<byte>("B");
        byte* buf = Blank<byte>((int)Call(SimdSynetInnerProduct16bExternalBufferSize)(context));
        Call(SimdSynetInnerProduct16bForward)(
            context, c.Array<byte>("A"), b, buf, c.Array<byte>("C"));
        Call(SimdRelease)(context);
    }

    /// <summary>257 times 259 with a bias of 0.5. In bfloat16 they are 256 and 260.</summary>
    static float RoundedProduct(bool bias)
    {
        var f32 = SimdTensorData32f;
        void* context = Call(SimdSynetInnerProduct16bInit)(
            1, 1, 1, f32, f32, f32, false, true, bias);
        Call(SimdSynetInnerProduct16bSetParams)(context, Place(259f), Place(0.5f));
        float* product = Blank<float>(1);
        Call(SimdSynetInnerProduct16bForward)(
            context, (byte*)Place(257f), null, null, (byte*)product);
        Call(SimdRelease)(context);
        return *product;
    }

    static void Refusal()
    {
        var unknown = SimdConvolutionActivationGelu + 1;
        var (bf16, f16) = (SimdTensorData16b, SimdTensorData16f);
        Check(Call(SimdSynetInnerProduct16bInit)(
            1, 1, 1, bf16, f16, bf16, false, true, true) == null);
        CheckRefused(Unsupported, "`typeB`");
        Check(Call(SimdSynetInnerProduct16bInitV7)(
            1, 1, 1, bf16, bf16, bf16, false, true, true, unknown) == null);
        CheckRefused(InvalidArgument, "`activation`");
        Check(Call(SimdSynetInnerProduct16bExternalBufferSize)(null) == 0);
        CheckRefused(InvalidArgument, "`context`");
    }
}
