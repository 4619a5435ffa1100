namespace Lanekit;

/// <summary>Facts about the native library, and its process-wide settings.</summary>
public static unsafe class LanekitRuntime
{
    /// <summary>The native library's version, such as "0.1.0".</summary>
    public static string Version => field ??= NativeText.Read(lk_version());

    /// <summary>The back end in use: "avx512", "avx2", "sse2", "neon" or "portable".</summary>
    public static string InstructionSet => field ??= NativeText.Read(lk_isa());

    /// <summary>
    /// The most threads that one call uses, the caller's included. It starts at the environment's
    /// <c>LANEKIT_NUM_THREADS</c>, or else at 1, and never exceeds the logical CPUs. Setting 0 asks
    /// for every CPU that the process may use.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is negative.</exception>
    public static int ThreadCount
    {
        get => lk_get_num_threads();
        set
        {
            ArgumentOutOfRangeException.ThrowIfNegative(value);
            lk_set_num_threads(value).ThrowIfRefused();
        }
    }
}
