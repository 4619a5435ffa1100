using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Families;

/// <summary>simd.h. A <c>SimdBool</c> has four bytes, as a marshalled <c>bool</c> does.</summary>
static unsafe class Simd
{
    enum CpuInfo { Sockets, Cores, Threads, CacheL1, CacheL2, CacheL3, Ram, Sse41, Avx2 }

    [DllImport(Dll)]
    static extern void SimdGemm32fNN(
        nuint m, nuint n, nuint k, in float alpha, float* a, nuint lda, float* b, nuint ldb,
        in float beta, float* c, nuint ldc);

    [DllImport(Dll)]
    static extern void SimdGemm32fNT(
        nuint m, nuint n, nuint k, in float alpha, float* a, nuint lda, float* b, nuint ldb,
        in float beta, float* c, nuint ldc);

    [DllImport(Dll)]
    static extern nint SimdSynetInnerProduct32fInit(
        nuint batch, nuint input, nuint output, bool transpose, int activation);

    [DllImport(Dll)]
    static extern void SimdSynetInnerProduct32fSetParams(
        nint context, float* weight, out bool copied, float* bias, float* parameters);

    [DllImport(Dll)]
    static extern void SimdSynetInnerProduct32fForward(nint context, float* src, float* dst);

    [DllImport(Dll)]
    static extern void SimdSynetInnerProductLayerForward(
        float* src, float* weight, float* bias, nuint count, nuint size, float* dst);

    [DllImport(Dll)] static extern nuint SimdSynetInnerProduct32fInternalBufferSize(nint context);
    [DllImport(Dll)] static extern void SimdRelease(nint context);
    [DllImport(Dll)] static extern byte* SimdAllocate(nuint size, nuint align);
    [DllImport(Dll)] static extern void SimdFree(byte* ptr);
    [DllImport(Dll)] static extern nuint SimdAlign(nuint size, nuint align);
    [DllImport(Dll)] static extern nuint SimdAlignment();
    [DllImport(Dll)] static extern byte* SimdVersion();
    [DllImport(Dll)] static extern byte* SimdCpuDesc(int type);
    [DllImport(Dll)] static extern ulong SimdCpuInfo(CpuInfo type);
    [DllImport(Dll)] static extern nuint SimdGetThreadNumber();
    [DllImport(Dll)] static extern void SimdSetThreadNumber(nuint threadNumber);
    [DllImport(Dll)] static extern bool SimdGetFastMode();
    [DllImport(Dll)] static extern void SimdSetFastMode(bool value);

    delegate void Product(
        nuint m, nuint n, nuint k, in float alpha, float* a, nuint lda, float* b, nuint ldb,
        in float beta, float* c, nuint ldc);

    static string Isa => Text(Call(Library.lk_isa)());

    public static void Test()
    {
        Replay(nameof(SimdGemm32fNN), c => Gemm(c, SimdGemm32fNN));
        Replay(nameof(SimdGemm32fNT), c => Gemm(c, SimdGemm32fNT));
        Replay(nameof(SimdSynetInnerProduct32fForward), InnerProduct);
        Replay(nameof(SimdSynetInnerProductLayerForward), Layer);
        Memory();
        Machine();
        Threads();
        FastMode(true);
        FastMode(false);
        Refusal();
    }

    static void Gemm(Case c, Product function) => Call(function)(
        c.Size("M"), c.Size("N"), c.Size("K"), c.Float("alpha"), c.Floats("A"), c.Size("lda"),
        c.Floats("B"), c.Size("ldb"), c.Float("beta"), c.Floats("C"), c.Size("ldc"));

    static void InnerProduct(Case c)
    {
        nint context = Call(SimdSynetInnerProduct32fInit)(
            c.Size("batch"), c.Size("input"), c.Size("output"), c.Int("transpose") != 0,
            c.Int("activation"));
        Call(SimdSynetInnerProduct32fSetParams)(
            context, c.Floats("weight"), out bool copied, c.Floats("bias"), c.Floats("params"));
        Check(copied);
        nuint held = Call(SimdSynetInnerProduct32fInternalBufferSize)(context);
        Check(held >= (nuint)c.Length("weight"));
        Call(SimdSynetInnerProduct32fForward)(context, c.Floats("src"), c.Floats("dst"));
        Call(SimdRelease)(context);
    }

    static void Layer(Case c) => Call(SimdSynetInnerProductLayerForward)(
        c.Floats("src"), c.Floats("weight"), c.Floats("bias"), c.Size("count"), c.Size("size"),
        c.Floats("dst"));

    static void Memory()
    {
        byte* block = Call(SimdAllocate)(100, 4096);
        Check(block != null && (nuint)block % 4096 == 0);
        NativeMemory.Clear(block - 64, 64 + 100 + 64);
        Call(SimdFree)(block);
        Check(Call(SimdAlign)(65, 32) == 96);

        int bytes = Isa switch { "avx512" => 64, "avx2" => 32, "portable" => nint.Size, _ => 16 };
        Check(Call(SimdAlignment)() == (nuint)bytes);
    }

    static void Machine()
    {
        string version = Text(Call(SimdVersion)());
        Check(version.StartsWith("6.2.159") && version.Contains(Text(Call(Library.lk_version)())));
        Check(Call(SimdCpuDesc)(0) != null);
        for (CpuInfo type = CpuInfo.Sockets; type <= CpuInfo.Ram; type++)
        {
            Check(Call(SimdCpuInfo)(type) >= 1);
        }
        Check(Call(SimdCpuInfo)(CpuInfo.Avx2) == 1 || Isa != "avx2");
    }

    static void Threads()
    {
        Call(SimdSetThreadNumber)(nuint.MaxValue);
        Check(Call(SimdGetThreadNumber)() == Call(SimdCpuInfo)(CpuInfo.Threads));
        Check(Call(SimdGetThreadNumber)() == (nuint)Call(Library.lk_get_num_threads)());
        Call(SimdSetThreadNumber)(0);
        Check(Call(SimdGetThreadNumber)() == 1);
    }

    static void FastMode(bool on)
    {
        const float LeastNormal = 1.17549435e-38f;
        Call(SimdSetFastMode)(on);
        Check(Call(SimdGetFastMode)() == on);
        Check((Halve(LeastNormal) == 0) == on);
    }

    /// <summary>Divides when it runs, and not when it is compiled.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static float Halve(float x) => x / 2;

    static void Refusal()
    {
        float* ones = Place<float>(1, 1, 1, 1), product = Blank<float>(2);
        Call(SimdGemm32fNN)(2, 1, 2, 1, ones, 1, ones, 1, 1, product, 1);
        CheckRefused(Status.InvalidArgument, "`lda`");
        Check(IsBlank(product, 2));

        Check(Call(SimdSynetInnerProduct32fInit)(1, 1, 1, false, -1) == 0);
        CheckRefused(Status.InvalidArgument, "`activation`");
    }
}
