namespace Lanekit;

/// <summary>The settings of a <see cref="LinearLayer"/>.</summary>
public sealed record LinearOptions
{
    /// <summary>
    /// The order of the weights. Default <see cref="WeightLayout.OutputsByInputs"/>.
    /// </summary>
    public WeightLayout Layout { get; init; }

    /// <summary>How the weights are kept. Default <see cref="WeightStorage.F32"/>.</summary>
    public WeightStorage Storage { get; init; }

    /// <summary>What follows the bias. Default <see cref="Activation.Identity"/>.</summary>
    public Activation Activation { get; init; }

    /// <summary>
    /// All of the activation's parameters, or by default none for their defaults.
    /// </summary>
    public ReadOnlyMemory<float> ActivationParameters { get; init; }
}
