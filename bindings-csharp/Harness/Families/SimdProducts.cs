namespace Lanekit.Harness.Families;

/// <summary>simd.h: the matrix products that need no context.</summary>
static unsafe class SimdProducts
{
    public static void Test()
    {
        Saturation();
        Refusal();
    }

    /// <summary>Three products of 255 and 127; the first two overflow 16 bits together.</summary>
    static int LargeSum(SimdSynetCompatibilityType compatibility)
    {
        int* sum = Blank<int>(1);
        Call(SimdSynetInnerProduct8i)(
            1, 1, 3, Place<byte>(255, 255, 255), Place<sbyte>(127, 127, 127), sum, compatibility);
        return *sum;
    }

    static void Saturation()
    {
        Check(LargeSum(SimdSynetCompatibility8iPrecise) == 3 * 255 * 127);
        Check(LargeSum(SimdSynetCompatibilityFmaAvoid) == 3 * 255 * 127);
        Check(LargeSum(SimdSynetCompatibility8iOverflow) == short.MaxValue + 255 * 127);
    }

    static void Refusal()
    {
        float* ones = Place<float>(1, 1, 1, 1), product = Blank<float>(2);
        Call(SimdGemm32fNN)(2, 1, 2, 1, ones, 1, ones, 1, 1, product, 1);
        CheckRefused(InvalidArgument, "`lda`");
        Check(IsBlank(product, 2));
    }
}
