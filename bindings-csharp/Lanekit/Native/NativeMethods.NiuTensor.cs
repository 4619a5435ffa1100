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

    /// <summary>
    /// Adds the gradients of <c>a / b</c> to <c>da</c> and <c>db</c>. Either may be null.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivBackward(
        in LkTensor a, in LkTensor b, in LkTensor dc, LkTensor* da, LkTensor* db);

    /// <summary><c>nts_DivBackward</c> where <c>b</c> is a vector along axis <c>n</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivDimBackward(
        in LkTensor a, in LkTensor b, in LkTensor dc, LkTensor* da, LkTensor* db, int n);

    /// <summary>
    /// <c>c = a * b + alpha * c</c>, repeating the inputs along the axis <c>leadingDim</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Multiply(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    /// <summary><c>nts_Multiply</c> with <c>a</c> as the output.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_MultiplyMe(
        in LkTensor a, in LkTensor b, float alpha, int leadingDim);

    /// <summary>Multiplies by a vector along axis <c>n</c> of <c>a</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_MultiplyDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float alpha);

    /// <summary><c>c = a + beta * b</c>, for any shapes with equally many elements.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Sum(
        in LkTensor a, in LkTensor b, in LkTensor c, float beta);

    /// <summary><c>nts_Sum</c> with <c>a</c> as the output.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SumMe(in LkTensor a, in LkTensor b, float beta);

    /// <summary>Adds <c>beta</c> times a vector along axis <c>n</c> of <c>a</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SumDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float beta);

    /// <summary><c>c = a - beta * b</c>, for any shapes with equally many elements.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Sub(
        in LkTensor a, in LkTensor b, in LkTensor c, float beta);

    /// <summary><c>nts_Sub</c> with <c>a</c> as the output.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SubMe(in LkTensor a, in LkTensor b, float beta);

    /// <summary>Subtracts <c>beta</c> times a vector along axis <c>n</c> of <c>a</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SubDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float beta);
}
