// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>The only <c>device_type</c> that the library takes.</summary>
    public const int LK_DEVICE_CPU = 1;

    /// <summary>The <c>code</c> of signed integers.</summary>
    public const byte LK_DTYPE_INT = 0;

    /// <summary>The <c>code</c> of unsigned integers.</summary>
    public const byte LK_DTYPE_UINT = 1;

    /// <summary>The <c>code</c> of IEEE floats.</summary>
    public const byte LK_DTYPE_FLOAT = 2;

    /// <summary>The <c>code</c> of bfloat16.</summary>
    public const byte LK_DTYPE_BFLOAT = 4;

    /// <summary>The <c>code</c> of one-byte booleans.</summary>
    public const byte LK_DTYPE_BOOL = 6;

    /// <summary>ELU's error is at most this times max(1, |y|), for any finite x and an alpha of
    /// 1.</summary>
    public const double LK_ELU_MAX_ERROR = 2e-7;

    /// <summary>GELU's error is at most this times max(1, |y|), for any finite x.</summary>
    public const double LK_GELU_MAX_ERROR = 3e-7;

    /// <summary>Mish's error is at most this times max(1, |y|), for any finite x.</summary>
    public const double LK_MISH_MAX_ERROR = 4e-7;

    /// <summary>The sigmoid's error is at most this, for any finite x and a slope of 1.</summary>
    public const double LK_SIGMOID_MAX_ERROR = 2e-7;

    /// <summary>Softplus's error is at most this times max(1, |y|), for any finite x and a beta of
    /// 1.</summary>
    public const double LK_SOFTPLUS_MAX_ERROR = 3e-7;

    /// <summary>Swish's error is at most this times max(1, |y|), for any finite x and a slope of
    /// 1.</summary>
    public const double LK_SWISH_MAX_ERROR = 3e-7;

    /// <summary>The error of tanh is at most this, for any finite x and a slope of 1.</summary>
    public const double LK_TANH_MAX_ERROR = 4e-7;

    /// <summary>The relative error of a softmax in f32 is at most this plus 2^-23 |d|, where d is
    /// the element's distance below the greatest of its row. A result below 2^-125 may be
    /// 0.</summary>
    public const double LK_SOFTMAX_MAX_ERROR = 3.8e-6;

    /// <summary>The library's version, such as "0.1.0", as a static string.</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* lk_version();

    /// <summary>The back end in use, as a static string: "avx512", "avx2", "sse2", "neon" or
    /// "portable".</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* lk_isa();

    /// <summary>The text of the calling thread's latest refusal, which names the function, the
    /// argument, its value and the rule; an empty string before the first. It is valid until that
    /// thread's next call.</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* lk_last_error();

    /// <summary>The status of the calling thread's latest refusal, which this call resets to
    /// <c>LK_OK</c>. A call that succeeds leaves it alone, so one check can follow many calls that
    /// return no status.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_take_status();

    /// <summary>The most threads that one call uses, the caller's included. It starts at
    /// 1.</summary>
    [LibraryImport(LibraryName)]
    public static partial int lk_get_num_threads();

    /// <summary>Sets <c>lk_get_num_threads</c> for the whole process, to at most the machine's
    /// logical CPUs. 0 asks for every CPU that the process may use, counting affinity and quotas. A
    /// negative count is refused.</summary>
    /// <remarks>
    /// <para>Threads start when a call first needs them, and are kept. No result depends on their
    /// number.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_set_num_threads(int threads);
}
