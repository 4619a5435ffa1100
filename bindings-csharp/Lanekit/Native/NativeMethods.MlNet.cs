// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary><c>dst[i] += a</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Updates <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void AddScalarU(float a, float* dst, int c);

    /// <summary><c>dst[i] *= a</c>, with no shortcut for an <c>a</c> of 0.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Updates <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void Scale(float a, float* dst, int c);

    /// <summary><c>dst[i] = a src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void ScaleSrcU(float a, float* src, float* dst, int c);

    /// <summary><c>dst[i] = a (dst[i] + b)</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Updates <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void ScaleAddU(float a, float b, float* dst, int c);

    /// <summary><c>dst[i] += a src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// <para>- Updates <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void AddScaleU(float a, float* src, float* dst, int c);

    /// <summary><c>dst[i] = base[i] + a src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>, <c>base</c>: <c>c</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void AddScaleCopyU(float a, float* src, float* @base, float* dst, int c);

    /// <summary><c>dst[i] += src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// <para>- Updates <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void AddU(float* src, float* dst, int c);

    /// <summary><c>dst[i] = x[i] y[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>x</c>, <c>y</c>: <c>c</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void MulElementWiseU(float* x, float* y, float* dst, int c);

    /// <summary><c>v[i] += primalUpdate src[i]</c>, and then <c>w[i]</c> is <c>v[i]</c> moved
    /// towards 0 by <c>threshold</c>, which is not negative. It is 0 where it would pass 0, and for
    /// a NaN.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// <para>- Updates <c>v</c>: <c>c</c> floats.</para>
    /// <para>- Writes <c>w</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SdcaL1UpdateU(
        float primalUpdate, float* src, float threshold, float* v, float* w, int c);

    /// <summary>The forward pass. It overwrites all of Q and <c>*response</c>:</summary>
    /// <remarks>
    /// <para><code>
    /// Q[f, g]   = sum over i with f(i) = f of x(i) V[j(i), g]
    /// *response = sum over i of w[j(i)] x(i)
    ///           + sum over i &lt; k of x(i) x(k) &lt;V[j(i), f(k)], V[j(k), f(i)]&gt;
    /// </code></para>
    /// <para>The pairs are summed through Q. So a V that is not finite anywhere in a feature's row
    /// can make the response NaN, also where the formula does not name that part of the row.</para>
    /// <para>Safety: The entry arrays have <c>count</c> elements, the weights cover every feature
    /// named, and <c>latentSum</c> overlaps nothing else.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void CalculateIntermediateVariablesNative(
        int fieldCount, int latentDim, int count, int* fieldIndices, int* featureIndices,
        float* featureValues, float* linearWeights, float* latentWeights, float* latentSum,
        out float response);

    /// <summary>One AdaGrad step, with the Q of the forward pass. The entries (f, j, x) take effect
    /// in order. With s for <c>slope</c>, each parameter p of feature j has the gradient
    /// <c>weight</c> times:</summary>
    /// <remarks>
    /// <para><code>
    /// w[j]:              lambdaLinear p + s x
    /// V[j, g], g != f:   lambdaLatent p + s x Q[g, f]
    /// V[j, f]:           lambdaLatent p + s x (Q[f, f] - x p)
    /// </code></para>
    /// <para>Its accumulator A grows by the gradient squared, and then p falls by
    /// <c>learningRate</c> times the gradient over sqrt(A). For V that root is an estimate, good to
    /// 4e-4, which differs between CPUs.</para>
    /// <para>Safety: The entry arrays have <c>count</c> elements, and the weights and accumulators
    /// cover every feature named.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void CalculateGradientAndUpdateNative(
        float lambdaLinear, float lambdaLatent, float learningRate, int fieldCount, int latentDim,
        float weight, int count, int* fieldIndices, int* featureIndices, float* featureValues,
        float* latentSum, float slope, float* linearWeights, float* latentWeights,
        float* linearAccum, float* latentAccum);

    /// <summary><c>dst[r]</c> is the sum over k of <c>mat[r ccol + k] src[k]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>mat</c>: <c>crow</c> x <c>ccol</c> floats.</para>
    /// <para>- Reads <c>src</c>: <c>ccol</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>crow</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void MatMul(float* mat, float* src, float* dst, int crow, int ccol);

    /// <summary><c>dst[r]</c> is the sum over k of <c>mat[k crow + r] src[k]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>mat</c>: <c>ccol</c> x <c>crow</c> floats.</para>
    /// <para>- Reads <c>src</c>: <c>ccol</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>crow</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void MatMulTran(float* mat, float* src, float* dst, int crow, int ccol);

    /// <summary><c>MatMul</c> over the columns k = <c>pos[t] - posMin</c>, for t from
    /// <c>iposMin</c> up to <c>iposLim</c>. The other elements of <c>src</c> are not read. A k
    /// outside the row is refused.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>MatMul</c>, and <c>pos</c> has <c>iposLim</c> elements.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void MatMulP(
        float* mat, int* pos, float* src, int posMin, int iposMin, int iposLim, float* dst,
        int crow, int ccol);

    /// <summary>The sum of <c>src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float Sum(float* src, int c);

    /// <summary>The sum of <c>src[i]</c> squared.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float SumSqU(float* src, int c);

    /// <summary>The sum of <c>src[i] - mean</c> squared.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float SumSqDiffU(float mean, float* src, int c);

    /// <summary>The sum of <c>abs(src[i])</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float SumAbsU(float* src, int c);

    /// <summary>The sum of <c>abs(src[i] - mean)</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float SumAbsDiffU(float mean, float* src, int c);

    /// <summary>The greatest <c>abs(src[i])</c>, or NaN if any is NaN.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float MaxAbsU(float* src, int c);

    /// <summary>The greatest <c>abs(src[i] - mean)</c>, or NaN if any is NaN.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float MaxAbsDiffU(float mean, float* src, int c);

    /// <summary>The sum of <c>x[i] y[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>x</c>, <c>y</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float DotU(float* x, float* y, int c);

    /// <summary>The sum of <c>x[i] - y[i]</c> squared.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>x</c>, <c>y</c>: <c>c</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float Dist2(float* x, float* y, int c);

    /// <summary><c>dst[idx[i]] += a src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>src</c> and <c>idx</c> have <c>c</c> elements, and <c>dst</c> covers every
    /// index.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void AddScaleSU(float a, float* src, int* idx, float* dst, int c);

    /// <summary><c>dst[idx[i]] += src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>src</c> and <c>idx</c> have <c>c</c> elements, and <c>dst</c> covers every
    /// index.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void AddSU(float* src, int* idx, float* dst, int c);

    /// <summary>The sum of <c>dense[idx[i]] src[i]</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>src</c> and <c>idx</c> have <c>c</c> elements, and <c>dense</c> covers
    /// every index.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float DotSU(float* dense, float* src, int* idx, int c);

    /// <summary><c>SdcaL1UpdateU</c> on <c>v[idx[i]]</c> and <c>w[idx[i]]</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>src</c> and <c>idx</c> have <c>c</c> elements, and <c>v</c> and <c>w</c>
    /// cover every index.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SdcaL1UpdateSU(
        float primalUpdate, float* src, int* idx, float threshold, float* v, float* w, int c);

    /// <summary><c>dst[idx[i]] = 0</c>. The length <c>c</c> is not used.</summary>
    /// <remarks>
    /// <para>Safety: <c>idx</c> has <c>cidx</c> elements, and <c>dst</c> covers every index.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void ZeroItemsU(float* dst, int c, int* idx, int cidx);

    /// <summary><c>ZeroItemsU</c> on a matrix whose rows of <c>ccol</c> elements start
    /// <c>cfltRow</c> apart. An index counts elements, and not the padding between rows.
    /// <c>ccol</c> is at least 1, and at most <c>cfltRow</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>idx</c> has <c>cidx</c> elements, and <c>dst</c> covers every index.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void ZeroMatrixItemsCore(
        float* dst, int c, int ccol, int cfltRow, int* idx, int cidx);
}
