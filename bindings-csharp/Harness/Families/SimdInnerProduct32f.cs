namespace Lanekit.Harness.Families;

/// <summary>simd.h: the FP32 inner product, in its v6 and v7 forms.</summary>
static unsafe class SimdInnerProduct32f
{
    public static void Test()
    {
        Replay(nameof(SimdSynetInnerProduct32fForward), V6);
        Replay(nameof(SimdSynetInnerProduct32fForwardV7), V7);
        ChangingWeights();
        Refusal();
    }

    static void V6(Case c)
    {
        void* context = Call(SimdSynetInnerProduct32fInit)(
            c.Size("batch"), c.Size("input"), c.Size("output"), c.Flag("transpose"),
            c.Activation);
        int copied;
        Call(SimdSynetInnerProduct32fSetParams)(
            context, c.Floats("weight"), &copied, c.Floats("bias"), c.Floats("params"));
        Check(copied == SimdTrue);
        nuint held = Call(SimdSynetInnerProduct32fInternalBufferSize)(context);
        Check(held >= (nuint)c.Length("weight"));
        Call(SimdSynetInnerProduct32fForward)(context, c.Floats("src"), c.Floats("dst"));
        Call(SimdRelease)(context);
    }

    static void V7(Case c)
    {
        bool constant = c.Flag("constB");
        void* context = Call(SimdSynetInnerProduct32fInitV7)(
            c.Size("M"), c.Size("N"), c.Size("K"), c.Flag("transB"), constant, c.Flag("hasBias"),
            c.Activation);
        float* b = c.Floats("B");
        int copied;
        Call(SimdSynetInnerProduct32fSetParams)(
            context, constant ? b : null, &copied, c.Floats("bias"), c.Floats("params"));
        Check(copied == (constant ? SimdTrue : SimdFalse));
        if (constant)
        {
            nuint held = Call(SimdSynetInnerProduct32fInternalBufferSize)(context);
            Check(held >= (nuint)c.Length("B"));
        }
        float* buf = Blank<float>((int)Call(SimdSynetInnerProduct32fExternalBufferSize)(context));
        Call(SimdSynetInnerProduct32fForwardV7)(
            context, c.Floats("A"), constant ? null : b, buf, c.Floats("C"));
        Call(SimdRelease)(context);
    }

    /// <summary>
    /// The pointer alone decides whether there is a bias, and each call may bring other weights.
    /// </summary>
    static void ChangingWeights()
    {
        void* context = Call(SimdSynetInnerProduct32fInitV7)(
            1, 2, 3, true, false, false, SimdConvolutionActivationIdentity);
        var forward = Call(SimdSynetInnerProduct32fForwardV7);
        float* a = Place<float>(1, 2, 3), c = Blank<float>(2);
        Call(SimdSynetInnerProduct32fSetParams)(context, null, null, Place<float>(10, 20), null);
        forward(context, a, Place<float>(1, 0, 0, 1, 1, 1), null, c);
        Check(Holds(c, 11, 26));

        Call(SimdSynetInnerProduct32fSetParams)(context, null, null, null, null);
        forward(context, a, Place<float>(0, 0, 1, 2, 1, 0), null, c);
        Check(Holds(c, 3, 4));
        CheckAccepted(nameof(ChangingWeights));

        forward(context, a, null, null, c);
        CheckRefused(InvalidArgument, "`B`");
        Check(Holds(c, 3, 4));
        Call(SimdRelease)(context);
    }

    static void Refusal()
    {
        Check(Call(SimdSynetInnerProduct32fInit)(
            1, 1, 1, false, SimdConvolutionActivationGelu + 1) == null);
        CheckRefused(InvalidArgument, "`activation`");
        Check(Call(SimdSynetInnerProduct32fInitV7)(
            1, 0, 1, false, true, true, SimdConvolutionActivationIdentity) == null);
        CheckRefused(InvalidArgument, "`N`");
        Check(Call(SimdSynetInnerProduct32fExternalBufferSize)(null) == 0);
        CheckRefused(InvalidArgument, "`context`");
    }
}
