// The functions of niutensor.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>
    /// Divides element by element, repeating the inputs along the axis <c>leadingDim</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Div(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    /// <summary><c>nts_Div</c> with <c>a</c> as the output: <c>a = a / b + alpha * a</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivMe(
        in LkTensor a, in LkTensor b, float alpha, int leadingDim);

    /// <summary>
    /// Divides by a vector along axis <c>n</c> of <c>a</c>, which is taken modulo
    /// <c>a-&gt;ndim</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float alpha);

    /// <summary>
    /// The axis of <c>a</c> along which <c>b</c> is a vector for <c>nts_DivDim</c>, or -1.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial int nts_GetDivDimIndex(in LkTensor a, in LkTensor b);

    /// <summary>Divides as the shapes suggest; <c>c</c> has the shape of <c>a</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivAuto(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);
}
