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

    /// <summary>The number of parameters that the library reads, if it is given any.</summary>
    internal int ParameterCount(int outputs) => Activation switch
    {
        Activation.Identity or Activation.Relu or Activation.Gelu => 0,
        Activation.LeakyRelu or Activation.Elu or Activation.Mish => 1,
        Activation.Swish or Activation.Sigmoid or Activation.Tanh => 1,
        Activation.Clamp or Activation.HardSwish => 2,
        Activation.HardSigmoid or Activation.Softplus => 2,
        Activation.Prelu => outputs,
        _ => throw new ArgumentOutOfRangeException(
            nameof(Activation), Activation, "There is no such activation."),
    };
}
