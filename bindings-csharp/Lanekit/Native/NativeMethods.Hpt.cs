// The functions of hpt.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Writes the softmax of <c>in</c> along <c>axis</c> to <c>out</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_softmax(in LkTensor @in, in LkTensor @out, long axis);
}
