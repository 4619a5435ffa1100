namespace Lanekit;

/// <summary>activation(gate) × up, element by element.</summary>
/// <remarks>
/// With <see cref="Activation.Swish"/> that is SwiGLU, and with <see cref="Activation.Gelu"/>
/// GEGLU. Elements are float, <see cref="Half"/> or <see cref="BFloat16"/>, and the arithmetic is
/// in float. The destination may overlap an input in any way.
/// </remarks>
public static unsafe class GatedActivation
{
    /// <summary>Computes it for spans of one length.</summary>
    /// <inheritdoc cref="Compute{T}"/>
    public static void Compute(
        ReadOnlySpan<float> gate,
        ReadOnlySpan<float> up,
        Span<float> destination,
        Activation activation = Activation.Swish,
        ReadOnlySpan<float> parameters = default)
    {
        Require.Length(up, gate.Length);
        Require.Length(destination, gate.Length);
        ReadOnlySpan<int> shape = [gate.Length];
        Compute<float>(
            new(gate, shape), new(up, shape), new(destination, shape), activation, parameters);
    }

    /// <summary>Computes it for views of one shape.</summary>
    /// <param name="gate">What the activation takes.</param>
    /// <param name="up">The other factor.</param>
    /// <param name="destination">Receives the products.</param>
    /// <param name="activation">Any but <see cref="Activation.Prelu"/>.</param>
    /// <param name="parameters">All of the activation's, or none for their defaults.</param>
    /// <exception cref="ArgumentException">A length is wrong.</exception>
    /// <exception cref="LanekitException">
    /// A shape, a type or the activation does not fit.
    /// </exception>
    public static void Compute<T>(
        in ReadOnlyTensorView<T> gate,
        in ReadOnlyTensorView<T> up,
        in TensorView<T> destination,
        Activation activation = Activation.Swish,
        ReadOnlySpan<float> parameters = default) where T : unmanaged
    {
        // The library refuses a PReLU, and reads none of its slopes.
        Require.LengthOrNone(parameters, activation.ParameterCount(slopes: parameters.Length));
        fixed (T* pGate = gate.Data, pUp = up.Data, output = destination.Elements.Data)
        fixed (float* pParameters = parameters)
        {
            lk_gated_activation(
                gate.Layout.Describe(pGate), up.Layout.Describe(pUp), activation, pParameters,
                destination.Elements.Layout.Describe(output)).ThrowIfRefused();
        }
    }
}
