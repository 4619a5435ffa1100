using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Families;

/// <summary>simd.h: memory, facts about the machine, and settings.</summary>
static unsafe class SimdSupport
{
    static string Isa => Text(Call(lk_isa)());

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
        var block = (byte*)Call(SimdAllocate)(100, 4096);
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
        Check(version.StartsWith("6.2.159") && version.Contains(Text(Call(lk_version)())));
        Check(Call(SimdCpuDesc)(SimdCpuDescType.SimdCpuDescModel) != null);
        for (SimdCpuInfoType type = SimdCpuInfoSockets; type <= SimdCpuInfoRam; type++)
        {
            Check(Call(SimdCpuInfo)(type) >= 1);
        }
        Check(Call(SimdCpuInfo)(SimdCpuInfoAvx2) == 1 || Isa != "avx2");
    }

    static void Threads()
    {
        Call(SimdSetThreadNumber)(nuint.MaxValue);
        Check(Call(SimdGetThreadNumber)() == Call(SimdCpuInfo)(SimdCpuInfoThreads));
        Check(Call(SimdGetThreadNumber)() == (nuint)Call(lk_get_num_threads)());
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
