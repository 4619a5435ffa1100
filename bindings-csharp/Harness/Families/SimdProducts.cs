namespace Lanekit.Harness.Families;

/// <summary>simd.h: the matrix products that need no context.</summary>
static unsafe class SimdProducts
{
    delegate void Product(
        nuint m, nuint n, nuint k, in float alpha, float* a, nuint lda, float* b, nuint ldb,
        in float beta, float* c, nuint ldc);

    public static void Test()
    {
        Replay(nameof(SimdGemm32fNN), c => Gemm(c, SimdGemm32fNN));
        Replay(nameof(SimdGemm32fNT), c => Gemm(c, SimdGemm32fNT));
        Replay(nameof(SimdSynetInnerProductLayerForward), Layer);
        Replay(nameof(SimdSynetInnerProduct8i), Product8i);
        Saturation();
        Refusal();
    }

    static void Gemm(Case c, Product function) => Call(function)(
        c.Size("M"), c.Size("N"), c.Size("K"), c.Float("alpha"), c.Floats("A"), c.Size("lda"),
        c.Floats("B"), c.Size("ldb"), c.Float("beta"), c.Floats("C"), c.Size("ldc"));

    static void Layer(Case c) => Call(SimdSynetInnerProductLayerForward)(
        c.Floats("src"), c.Floats("weight"), c.Floats("bias"), c.Size("count"), c.Size("size"),
        c.Floats("dst"));

    static void Product8i(Case c) => Call(SimdSynetInnerProduct8i)(
        c.Size("M"), c.Size("N"), c.Size("K"), c.Array<byte>("src"), c.Array<sbyte>("weight"),
        c.Array<int>("dst"), (SimdSynetCompatibilityType)c.Int("compatibility"));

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
