// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>
/// Every export of the native library, under its C name and with no check of its own. The headers
/// in <c>include/lanekit/</c> begin with the rules that their functions share.
/// </summary>
/// <remarks>
/// A pointer to one value that may not be null is an <c>in</c>, <c>ref</c> or <c>out</c> parameter,
/// a C string that goes in is a <see cref="string"/>, and a <c>SimdBool</c> is a
/// <see cref="bool"/>. An <c>out</c> parameter is zero after a refusal. All else is as in C.
/// Options that come with their size stay pointers, so that only unsafe code can misstate it.
/// </remarks>
public static partial class NativeMethods
{
    /// <summary>
    /// The name under which the library is imported. It has the prefix of its file, because
    /// <c>lanekit.dll</c> would be this assembly wherever names ignore case.
    /// </summary>
    public const string LibraryName = "liblanekit";
}
