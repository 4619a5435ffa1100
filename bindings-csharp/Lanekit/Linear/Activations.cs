namespace Lanekit;

/// <summary>What the checks of arguments need to know of an <see cref="Activation"/>.</summary>
internal static class Activations
{
    /// <summary>The number of parameters that the library reads, if it is given any.</summary>
    /// <param name="activation">The activation.</param>
    /// <param name="slopes">That number for a PReLU.</param>
    /// <param name="name">What the caller calls the activation.</param>
    public static int ParameterCount(
        this Activation activation,
        int slopes,
        [CallerArgumentExpression(nameof(activation))] string name = "") => activation switch
    {
        Activation.Identity or Activation.Relu or Activation.Gelu => 0,
        Activation.LeakyRelu or Activation.Elu or Activation.Mish => 1,
        Activation.Swish or Activation.Sigmoid or Activation.Tanh => 1,
        Activation.Clamp or Activation.HardSwish => 2,
        Activation.HardSigmoid or Activation.Softplus => 2,
        Activation.Prelu => slopes,
        _ => throw new ArgumentOutOfRangeException(
            name, activation, "There is no such activation."),
    };
}
