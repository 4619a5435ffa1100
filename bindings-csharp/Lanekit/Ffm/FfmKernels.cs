namespace Lanekit;

/// <summary>
/// The two steps of a field-aware factorization machine, on weights that the caller owns. The
/// arguments are those of ML.NET's native library, in the same order.
/// </summary>
/// <remarks>
/// <para>
/// With m fields and the latent dimension d, the linear arrays have a float for each feature, the
/// latent ones features × m × d, and <c>latentSum</c> m × m × d, all row-major. Any array may be
/// longer than it needs to be.
/// </para>
/// <para>
/// Threads may update one model without locks, each with a <c>latentSum</c> of its own.
/// </para>
/// </remarks>
public static unsafe class FfmKernels
{
    /// <summary>The forward pass on one example.</summary>
    /// <param name="fieldCount">m, the number of fields.</param>
    /// <param name="latentDim">d, the length of a latent vector.</param>
    /// <param name="count">The number of entries.</param>
    /// <param name="fieldIndices">Each entry's field, below m.</param>
    /// <param name="featureIndices">Each entry's feature, which the weights must cover.</param>
    /// <param name="featureValues">Each entry's value.</param>
    /// <param name="linearWeights">Each feature's weight.</param>
    /// <param name="latentWeights">The vector that each feature shows to each field.</param>
    /// <param name="latentSum">Receives the sums that the update needs.</param>
    /// <param name="response">Receives the sum of the linear and the pairwise terms.</param>
    /// <exception cref="ArgumentException">
    /// A size or an index is out of range, an array is too short, or
    /// <paramref name="latentSum"/> overlaps the weights. Nothing has been written.
    /// </exception>
    [SkipLocalsInit]
    public static void CalculateIntermediateVariables(
        int fieldCount,
        int latentDim,
        int count,
        ReadOnlySpan<int> fieldIndices,
        ReadOnlySpan<int> featureIndices,
        ReadOnlySpan<float> featureValues,
        ReadOnlySpan<float> linearWeights,
        ReadOnlySpan<float> latentWeights,
        Span<float> latentSum,
        out float response)
    {
        using var example = new CheckedExample(
            fieldCount, latentDim, count, fieldIndices, featureIndices, featureValues,
            stackalloc int[CheckedExample.StackLength]);
        example.RequireSums(latentSum);
        example.RequireParameters(linearWeights, latentWeights, latentSum);

        fixed (int* fields = example.Fields, features = example.Features)
        fixed (float* values = example.Values, sums = latentSum)
        fixed (float* linear = linearWeights, latent = latentWeights)
        {
            // The stub clears its result first, and `response` could be an element of an input.
            CalculateIntermediateVariablesNative(
                fieldCount, latentDim, count, fields, features, values, linear, latent, sums,
                out float result);
            response = result;
        }
    }

    /// <summary>One AdaGrad step on the example of the latest forward pass.</summary>
    /// <param name="lambdaLinear">The L2 penalty on the linear weights.</param>
    /// <param name="lambdaLatent">The L2 penalty on the latent weights.</param>
    /// <param name="learningRate">AdaGrad's learning rate.</param>
    /// <param name="fieldCount">m, the number of fields.</param>
    /// <param name="latentDim">d, the length of a latent vector.</param>
    /// <param name="weight">The example's weight, a factor of every gradient.</param>
    /// <param name="count">The number of entries.</param>
    /// <param name="fieldIndices">Each entry's field, below m.</param>
    /// <param name="featureIndices">Each entry's feature, which all four arrays must cover.</param>
    /// <param name="featureValues">Each entry's value.</param>
    /// <param name="latentSum">What the forward pass has written.</param>
    /// <param name="slope">The derivative of the loss by the response.</param>
    /// <param name="linearWeights">Each feature's weight.</param>
    /// <param name="latentWeights">The vector that each feature shows to each field.</param>
    /// <param name="linearAccum">The linear weights' sums of squared gradients, from 1 on.</param>
    /// <param name="latentAccum">The latent weights' sums of squared gradients, from 1 on.</param>
    /// <exception cref="ArgumentException">
    /// A size or an index is out of range, an array is too short, or two of the five arrays of the
    /// model overlap. Nothing has been written.
    /// </exception>
    [SkipLocalsInit]
    public static void CalculateGradientAndUpdate(
        float lambdaLinear,
        float lambdaLatent,
        float learningRate,
        int fieldCount,
        int latentDim,
        float weight,
        int count,
        ReadOnlySpan<int> fieldIndices,
        ReadOnlySpan<int> featureIndices,
        ReadOnlySpan<float> featureValues,
        ReadOnlySpan<float> latentSum,
        float slope,
        Span<float> linearWeights,
        Span<float> latentWeights,
        Span<float> linearAccum,
        Span<float> latentAccum)
    {
        using var example = new CheckedExample(
            fieldCount, latentDim, count, fieldIndices, featureIndices, featureValues,
            stackalloc int[CheckedExample.StackLength]);
        example.RequireSums(latentSum);
        example.RequireParameters(linearWeights, latentWeights, latentSum);
        example.RequireParameters(linearAccum, latentAccum, latentSum);
        Require.Apart(latentWeights, linearWeights);
        Require.Apart(linearAccum, linearWeights);
        Require.Apart(linearAccum, latentWeights);
        Require.Apart(latentAccum, linearWeights);
        Require.Apart(latentAccum, latentWeights);
        Require.Apart(latentAccum, linearAccum);

        fixed (int* fields = example.Fields, features = example.Features)
        fixed (float* values = example.Values, sums = latentSum)
        fixed (float* linear = linearWeights, latent = latentWeights)
        fixed (float* linearSquares = linearAccum, latentSquares = latentAccum)
        {
            CalculateGradientAndUpdateNative(
                lambdaLinear, lambdaLatent, learningRate, fieldCount, latentDim, weight, count,
                fields, features, values, sums, slope, linear, latent, linearSquares,
                latentSquares);
        }
    }
}
