using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Lanekit.MlNet;

/// <summary>Tells which native library ML.NET has loaded into this process.</summary>
internal static class LoadedLibrary
{
    public const string Microsoft = "Microsoft", Lanekit = "lanekit";

    /// <summary>Whose library it is. Only lanekit exports <c>lk_version</c>.</summary>
    public static string Maker()
    {
        ProcessModule module = Process.GetCurrentProcess().Modules.Cast<ProcessModule>()
            .SingleOrDefault(module => module.ModuleName == "libCpuMathNative.so")
            ?? throw new InvalidOperationException("ML.NET has not loaded libCpuMathNative.so");
        nint library = NativeLibrary.Load(module.FileName);
        return NativeLibrary.TryGetExport(library, "lk_version", out _) ? Lanekit : Microsoft;
    }
}
