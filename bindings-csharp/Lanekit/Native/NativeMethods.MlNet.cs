// The functions of mlnet.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary><c>dst[i] += a</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void AddScalarU(float a, float* dst, int c);

    /// <summary><c>dst[i] *= a</c>, with no shortcut for an <c>a</c> of 0.</summary>
    [LibraryImport(LibraryName)]
    public static partial void Scale(float a, float* dst, int c);

    /// <summary><c>dst[i] = a src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void ScaleSrcU(float a, float* src, float* dst, int c);

    /// <summary><c>dst[i] = a (dst[i] + b)</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void ScaleAddU(float a, float b, float* dst, int c);

    /// <summary><c>dst[i] += a src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void AddScaleU(float a, float* src, float* dst, int c);

    /// <summary><c>dst[i] = base[i] + a src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void AddScaleCopyU(float a, float* src, float* @base, float* dst, int c);

    /// <summary><c>dst[i] += src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void AddU(float* src, float* dst, int c);

    /// <summary><c>dst[i] = x[i] y[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void MulElementWiseU(float* x, float* y, float* dst, int c);

    /// <summary>
    /// <c>v[i] += primalUpdate src[i]</c>, and then <c>w[i]</c> is <c>v[i]</c> moved towards 0 by
    /// <c>threshold</c>, which is not negative.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SdcaL1UpdateU(
        float primalUpdate, float* src, float threshold, float* v, float* w, int c);

    /// <summary>The forward pass of a field-aware factorization machine.</summary>
    [LibraryImport(LibraryName)]
    public static partial void CalculateIntermediateVariablesNative(
        int fieldCount, int latentDim, int count, int* fieldIndices, int* featureIndices,
        float* featureValues, float* linearWeights, float* latentWeights, float* latentSum,
        out float response);

    /// <summary>One AdaGrad step, with the <c>latentSum</c> of the forward pass.</summary>
    [LibraryImport(LibraryName)]
    public static partial void CalculateGradientAndUpdateNative(
        float lambdaLinear, float lambdaLatent, float learningRate, int fieldCount, int latentDim,
        float weight, int count, int* fieldIndices, int* featureIndices, float* featureValues,
        float* latentSum, float slope, float* linearWeights, float* latentWeights,
        float* linearAccum, float* latentAccum);

    /// <summary><c>dst[r]</c> is the sum over k of <c>mat[r ccol + k] src[k]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void MatMul(float* mat, float* src, float* dst, int crow, int ccol);

    /// <summary><c>dst[r]</c> is the sum over k of <c>mat[k crow + r] src[k]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void MatMulTran(float* mat, float* src, float* dst, int crow, int ccol);

    /// <summary>
    /// <c>MatMul</c> over the columns k = <c>pos[t] - posMin</c>, for t from <c>iposMin</c> up to
    /// <c>iposLim</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void MatMulP(
        float* mat, int* pos, float* src, int posMin, int iposMin, int iposLim, float* dst,
        int crow, int ccol);

    /// <summary>The sum of <c>src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float Sum(float* src, int c);

    /// <summary>The sum of <c>src[i]</c> squared.</summary>
    [LibraryImport(LibraryName)]
    public static partial float SumSqU(float* src, int c);

    /// <summary>The sum of <c>src[i] - mean</c> squared.</summary>
    [LibraryImport(LibraryName)]
    public static partial float SumSqDiffU(float mean, float* src, int c);

    /// <summary>The sum of <c>abs(src[i])</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float SumAbsU(float* src, int c);

    /// <summary>The sum of <c>abs(src[i] - mean)</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float SumAbsDiffU(float mean, float* src, int c);

    /// <summary>The greatest <c>abs(src[i])</c>, or NaN if any is NaN.</summary>
    [LibraryImport(LibraryName)]
    public static partial float MaxAbsU(float* src, int c);

    /// <summary>The greatest <c>abs(src[i] - mean)</c>, or NaN if any is NaN.</summary>
    [LibraryImport(LibraryName)]
    public static partial float MaxAbsDiffU(float mean, float* src, int c);

    /// <summary>The sum of <c>x[i] y[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float DotU(float* x, float* y, int c);

    /// <summary>The sum of <c>x[i] - y[i]</c> squared.</summary>
    [LibraryImport(LibraryName)]
    public static partial float Dist2(float* x, float* y, int c);

    /// <summary><c>dst[idx[i]] += a src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void AddScaleSU(float a, float* src, int* idx, float* dst, int c);

    /// <summary><c>dst[idx[i]] += src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void AddSU(float* src, int* idx, float* dst, int c);

    /// <summary>The sum of <c>dense[idx[i]] src[i]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float DotSU(float* dense, float* src, int* idx, int c);

    /// <summary><c>SdcaL1UpdateU</c> on <c>v[idx[i]]</c> and <c>w[idx[i]]</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SdcaL1UpdateSU(
        float primalUpdate, float* src, int* idx, float threshold, float* v, float* w, int c);

    /// <summary><c>dst[idx[i]] = 0</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void ZeroItemsU(float* dst, int c, int* idx, int cidx);

    /// <summary>
    /// <c>ZeroItemsU</c> on a matrix whose rows of <c>ccol</c> elements start <c>cfltRow</c> apart.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void ZeroMatrixItemsCore(
        float* dst, int c, int ccol, int cfltRow, int* idx, int cidx);
}
