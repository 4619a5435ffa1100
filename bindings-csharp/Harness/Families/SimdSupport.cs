using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Families;

/// <summary>simd.h: memory, facts about the machine, and settings.</summary>
static unsafe class SimdSupport
{
    [DllImport(Dll)] public static extern void SimdRelease(nint context);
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

    static string Isa => Text(Call(Library.lk_isa)());

    public static void Test()
    {
        Memory();
        Machine();
        Threads();
        FastMode(true);
        FastMode(false);
    }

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
}
