// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Divides element by element, repeating the inputs along the axis
    /// <c>leadingDim</c>:</summary>
    /// <remarks>
    /// <para><c>c[p, i, q] = a[p, i mod A, q] / b[p, i mod B, q] + alpha * c[p, i, q]</c></para>
    /// <para>The three have the same extents on every other axis. On that one, A and B lie between
    /// 1 and c's extent, or all three are 0. <c>leadingDim</c> lies in [-ndim, ndim), or is 0 or -1
    /// if there is no axis.</para>
    /// <para>Safety: The descriptors are true to <c>LkTensor</c>, and no other thread writes their
    /// elements meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Div(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    /// <summary><c>nts_Div</c> with <c>a</c> as the output: <c>a = a / b + alpha * a</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivMe(
        in LkTensor a, in LkTensor b, float alpha, int leadingDim);

    /// <summary>Divides by a vector along axis <c>n</c> of <c>a</c>, which is taken modulo
    /// <c>a-&gt;ndim</c>:</summary>
    /// <remarks>
    /// <para><c>c[p, j, q] = a[p, j, q] / b[j] + alpha * c[p, j, q]</c></para>
    /// <para><c>a</c> has at least one axis. <c>b</c> has any shape with <c>a-&gt;shape[n]</c>
    /// elements, read in row-major order. <c>c</c> has a's <c>ndim</c> and number of elements, and
    /// pairs with <c>a</c> in row-major order.</para>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float alpha);

    /// <summary>The axis of <c>a</c> along which <c>b</c> is a vector for <c>nts_DivDim</c>, or -1.
    /// It reads no element.</summary>
    /// <remarks>
    /// <para>There is one only if the shapes differ, <c>b</c> has no more axes than <c>a</c>, and
    /// exactly one extent of <c>b</c> is not 1. With the last axes of both aligned, it is the axis
    /// that faces that extent, if it is as long; and else the last axis of <c>a</c> that is. A
    /// refused descriptor gives -1.</para>
    /// <para>Safety: The descriptors and their shapes are readable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial int nts_GetDivDimIndex(in LkTensor a, in LkTensor b);

    /// <summary>Divides as the shapes suggest; <c>c</c> has the shape of <c>a</c>. The first rule
    /// that applies decides:</summary>
    /// <remarks>
    /// <para>1. If <c>b</c> has no axis, it is the one divisor.</para>
    /// <para>2. If <c>nts_GetDivDimIndex</c> finds an axis, <c>nts_DivDim</c> along it.</para>
    /// <para>3. If the shapes are equal, <c>nts_Div</c>. Only this rule uses
    /// <c>leadingDim</c>.</para>
    /// <para>Any other shapes are refused.</para>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivAuto(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    /// <summary>For c = a / b and its gradient <c>dc</c>: <c>da += dc / b</c> and <c>db -= dc * a /
    /// b^2</c>. All five have one shape. A NULL <c>da</c> or <c>db</c> is skipped. The two may be
    /// the same view, which then gets both terms, and do not otherwise overlap.</summary>
    /// <remarks>
    /// <para>The error is at most 8 u times the magnitudes of the old value and the term, as long
    /// as dc / b, a / b and the term are each zero or normal. Neither b^2 nor dc * a need
    /// be.</para>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// <para>- Reads <c>a</c>, <c>b</c>, <c>dc</c>: tensors.</para>
    /// <para>- Updates <c>da</c>, <c>db</c>: tensors, or NULL.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivBackward(
        in LkTensor a, in LkTensor b, in LkTensor dc, LkTensor* da, LkTensor* db);

    /// <summary><c>nts_DivBackward</c> for <c>nts_DivDim</c>. <c>dc</c> and <c>da</c> have the
    /// shape of <c>a</c>, and <c>db</c> that of <c>b</c>. Each element of <c>db</c> gets the sum of
    /// its terms, within 128 u times the magnitudes of them all and of the old value, however many
    /// there are. More than 2^36 terms in all are refused unless one of the tensors spans that many
    /// elements in memory.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_DivDimBackward(
        in LkTensor a, in LkTensor b, in LkTensor dc, LkTensor* da, LkTensor* db, int n);

    /// <summary><c>c = a * b + alpha * c</c>, with the shapes of <c>nts_Div</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Multiply(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    /// <summary><c>nts_Multiply</c> with <c>a</c> as the output.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_MultiplyMe(
        in LkTensor a, in LkTensor b, float alpha, int leadingDim);

    /// <summary><c>c = a * b + alpha * c</c>, with the shapes of <c>nts_DivDim</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_MultiplyDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float alpha);

    /// <summary><c>c = a + beta * b</c>. The three need only equally many elements, which pair in
    /// row-major order.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// <para>- Reads <c>a</c>, <c>b</c>: tensors.</para>
    /// <para>- Writes <c>c</c>: a tensor.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Sum(
        in LkTensor a, in LkTensor b, in LkTensor c, float beta);

    /// <summary><c>nts_Sum</c> with <c>a</c> as the output.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// <para>- Updates <c>a</c>: a tensor.</para>
    /// <para>- Reads <c>b</c>: a tensor.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SumMe(in LkTensor a, in LkTensor b, float beta);

    /// <summary><c>c = a + beta * b</c>, with the shapes of <c>nts_DivDim</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SumDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float beta);

    /// <summary><c>c = a - beta * b</c>, with the shapes of <c>nts_Sum</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// <para>- Reads <c>a</c>, <c>b</c>: tensors.</para>
    /// <para>- Writes <c>c</c>: a tensor.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_Sub(
        in LkTensor a, in LkTensor b, in LkTensor c, float beta);

    /// <summary><c>nts_Sub</c> with <c>a</c> as the output.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// <para>- Updates <c>a</c>: a tensor.</para>
    /// <para>- Reads <c>b</c>: a tensor.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SubMe(in LkTensor a, in LkTensor b, float beta);

    /// <summary><c>c = a - beta * b</c>, with the shapes of <c>nts_DivDim</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>nts_Div</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus nts_SubDim(
        in LkTensor a, in LkTensor b, in LkTensor c, int n, float beta);
}
