namespace Lanekit.Harness.Families;

/// <summary>simd.h: softmax, layer normalisation and cosine distance.</summary>
static unsafe class SimdReductions
{
    delegate void Kernel<T>(T* src, nuint outer, nuint count, nuint inner, T* dst)
        where T : unmanaged;

    public static void Test()
    {
        ReplaySoftmax<float>(SimdSynetSoftmaxLayerForward);
        ReplaySoftmax<float>(SimdSynetSoftmax32f);
        ReplaySoftmax<ushort>(SimdSynetSoftmax16b);
        Replay(nameof(SimdSynetNormalizeLayerForwardV2), Normalize32f);
        Replay(nameof(SimdSynetNormalizeLayerForward16bV2), Normalize16b);
        Replay(nameof(SimdCosineDistance32f), Cosine);
        MaskedLogits();
        ZeroVector();
        Refusal();
    }

    static void ReplaySoftmax<T>(Kernel<T> function) where T : unmanaged =>
        Replay(function.Method.Name, c => Call(function)(
            c.Array<T>("src"), c.Size("outer"), c.Size("count"), c.Size("inner"),
            c.Array<T>("dst")));

    static void Normalize32f(Case c)
    {
        var format = (SimdTensorFormatType)c.Int("format");
        float* buf = Blank<float>(format == SimdTensorFormatNchw ? c.Int("spatial") : 0);
        Call(SimdSynetNormalizeLayerForwardV2)(
            c.Floats("src"), c.Size("batch"), c.Size("channels"), c.Size("spatial"),
            c.Floats("scale"), c.Floats("shift"), c.Float("eps"), format, buf, c.Floats("dst"));
    }

    static void Normalize16b(Case c) => Call(SimdSynetNormalizeLayerForward16bV2)(
        c.Array<ushort>("src"), c.Size("batch"), c.Size("channels"), c.Size("spatial"),
        c.Floats("scale"), c.Floats("shift"), c.Float("eps"), (SimdTensorFormatType)c.Int("format"),
        Blank<float>(c.Int("channels")), c.Array<ushort>("dst"));

    static void Cosine(Case c) => Call(SimdCosineDistance32f)(
        c.Floats("a"), c.Floats("b"), c.Size("size"), out *c.Floats("dst"));

    static void MaskedLogits()
    {
        const float Masked = float.NegativeInfinity;
        float* x = Place(7, Masked, Masked, Masked);
        Call(SimdSynetSoftmax32f)(x, 2, 2, 1, x);
        Check(Math.Abs(x[0] - 1) <= 2e-5f && x[1] == 0 && float.IsNaN(x[2]) && float.IsNaN(x[3]));
    }

    static void ZeroVector()
    {
        Call(SimdCosineDistance32f)(Place<float>(1, 2), Place<float>(0, 0), 2, out float distance);
        Check(float.IsNaN(distance));
    }

    static void Refusal()
    {
        float* one = Place(1f), y = Blank<float>(1);
        Call(SimdSynetNormalizeLayerForwardV2)(
            one, 1, 1, 1, one, one, 1, SimdTensorFormatUnknown, null, y);
        CheckRefused(InvalidArgument, "`format`");
        Check(IsBlank(y, 1));
    }
}
