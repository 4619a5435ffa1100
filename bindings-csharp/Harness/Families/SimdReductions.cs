namespace Lanekit.Harness.Families;

/// <summary>simd.h: softmax, layer normalisation and cosine distance.</summary>
static unsafe class SimdReductions
{
    public static void Test()
    {
        MaskedLogits();
        ZeroVector();
        Refusal();
    }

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
