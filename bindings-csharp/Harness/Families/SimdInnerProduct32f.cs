namespace Lanekit.Harness.Families;

/// <summary>simd.h: the FP32 inner product, in its v6 and v7 forms.</summary>
static unsafe class SimdInnerProduct32f
{
    const int Identity = 0;

    [DllImport(Dll)]
    static extern nint SimdSynetInnerProduct32fInit(
        nuint batch, nuint input, nuint output, bool transpose, int activation);

    [DllImport(Dll)]
    static extern void SimdSynetInnerProduct32fSetParams(
        nint context, float* weight, out bool copied, float* bias, float* parameters);

    [DllImport(Dll)]
    static extern void SimdSynetInnerProduct32fForward(nint context, float* src, float* dst);

    [DllImport(Dll)]
    static extern nint SimdSynetInnerProduct32fInitV7(
        nuint m, nuint n, nuint k, bool transB, bool constB, bool bias, int activation);

    [DllImport(Dll)]
    static extern void SimdSynetInnerProduct32fForwardV7(
        nint context, float* a, float* b, float* buf, float* c);

    [DllImport(Dll)] static extern nuint SimdSynetInnerProduct32fInternalBufferSize(nint context);
    [DllImport(Dll)] static extern nuint SimdSynetInnerProduct32fExternalBufferSize(nint context);

    public static void Test()
    {
        Replay(nameof(SimdSynetInnerProduct32fForward), V6);
        Replay(nameof(SimdSynetInnerProduct32fForwardV7), V7);
        ChangingWeights();
        Refusal();
    }

    static void V6(Case c)
    {
        nint context = Call(SimdSynetInnerProduct32fInit)(
            c.Size("batch"), c.Size("input"), c.Size("output"), c.Flag("transpose"),
            c.Int("activation"));
        Call(SimdSynetInnerProduct32fSetParams)(
            context, c.Floats("weight"), out bool copied, c.Floats("bias"), c.Floats("params"));
        Check(copied);
        nuint held = Call(SimdSynetInnerProduct32fInternalBufferSize)(context);
        Check(held >= (nuint)c.Length("weight"));
        Call(SimdSynetInnerProduct32fForward)(context, c.Floats("src"), c.Floats("dst"));
        Call(SimdSupport.SimdRelease)(context);
    }

    static void V7(Case c)
    {
        bool constant = c.Flag("constB");
        nint context = Call(SimdSynetInnerProduct32fInitV7)(
            c.Size("M"), c.Size("N"), c.Size("K"), c.Flag("transB"), constant, c.Flag("hasBias"),
            c.Int("activation"));
        float* b = c.Floats("B");
        Call(SimdSynetInnerProduct32fSetParams)(
            context, constant ? b : null, out bool copied, c.Floats("bias"), c.Floats("params"));
        Check(copied == constant);
        if (constant)
        {
            nuint held = Call(SimdSynetInnerProduct32fInternalBufferSize)(context);
            Check(held >= (nuint)c.Length("B"));
        }
        float* buf = Blank<float>((int)Call(SimdSynetInnerProduct32fExternalBufferSize)(context));
        Call(SimdSynetInnerProduct32fForwardV7)(
            context, c.Floats("A"), constant ? null : b, buf, c.Floats("C"));
        Call(SimdSupport.SimdRelease)(context);
    }

    /// <summary>
    /// The pointer alone decides whether there is a bias, and each call may bring other weights.
    /// </summary>
    static void ChangingWeights()
    {
        nint context = Call(SimdSynetInnerProduct32fInitV7)(1, 2, 3, true, false, false, Identity);
        var forward = Call(SimdSynetInnerProduct32fForwardV7);
        float* a = Place<float>(1, 2, 3), c = Blank<float>(2);
        Call(SimdSynetInnerProduct32fSetParams)(context, null, out _, Place<float>(10, 20), null);
        forward(context, a, Place<float>(1, 0, 0, 1, 1, 1), null, c);
        Check(Holds(c, 11, 26));

        Call(SimdSynetInnerProduct32fSetParams)(context, null, out _, null, null);
        forward(context, a, Place<float>(0, 0, 1, 2, 1, 0), null, c);
        Check(Holds(c, 3, 4));
        CheckAccepted(nameof(ChangingWeights));

        forward(context, a, null, null, c);
        CheckRefused(Status.InvalidArgument, "`B`");
        Check(Holds(c, 3, 4));
        Call(SimdSupport.SimdRelease)(context);
    }

    static void Refusal()
    {
        Check(Call(SimdSynetInnerProduct32fInit)(1, 1, 1, false, -1) == 0);
        CheckRefused(Status.InvalidArgument, "`activation`");
        Check(Call(SimdSynetInnerProduct32fInitV7)(1, 0, 1, false, true, true, Identity) == 0);
        CheckRefused(Status.InvalidArgument, "`N`");
        Check(Call(SimdSynetInnerProduct32fExternalBufferSize)(0) == 0);
        CheckRefused(Status.InvalidArgument, "`context`");
    }
}
