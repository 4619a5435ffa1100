using System.Reflection;

namespace Lanekit.Harness.Api;

static unsafe class RuntimeTests
{
    public static void Test()
    {
        Check(LanekitRuntime.InstructionSet == Text(lk_isa()));
        var package = typeof(LanekitRuntime).Assembly
            .GetCustomAttribute<AssemblyInformationalVersionAttribute>()!;
        Check(LanekitRuntime.Version == package.InformationalVersion.Split('+')[0]);

        LanekitRuntime.ThreadCount = int.MaxValue;
        Check((ulong)LanekitRuntime.ThreadCount == SimdCpuInfo(SimdCpuInfoThreads));
        LanekitRuntime.ThreadCount = 1;
        CheckOutOfRange("value", () => LanekitRuntime.ThreadCount = -1);
        Check(LanekitRuntime.ThreadCount == 1);
    }
}
