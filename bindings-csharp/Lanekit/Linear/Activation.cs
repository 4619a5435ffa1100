namespace Lanekit;

/// <summary>
/// A function of each output x of a layer, with the parameters p0 and p1: <c>LkActivation</c>.
/// </summary>
public enum Activation
{
    /// <summary>x.</summary>
    Identity = 0,

    /// <summary>max(x, 0).</summary>
    Relu = 1,

    /// <summary>x if x > 0, else p0 x. Default 0.01.</summary>
    LeakyRelu = 2,

    /// <summary>min(max(x, p0), p1). Defaults 0 and 6.</summary>
    Clamp = 3,

    /// <summary>x if x > 0, else pj x, with a parameter for each output j. No default.</summary>
    Prelu = 4,

    /// <summary>x if x ≥ 0, else p0 (exp(x) - 1). Default 1.</summary>
    Elu = 5,

    /// <summary>max(min(x, p0) + p0, 0) p1 x. Defaults 3 and 1/6.</summary>
    HardSwish = 6,

    /// <summary>x if x > p0, else x tanh(ln(1 + exp(x))). Default 20.</summary>
    Mish = 7,

    /// <summary>max(0, min(p0 x + p1, 1)). Defaults 1/6 and 1/2.</summary>
    HardSigmoid = 8,

    /// <summary>x / (1 + exp(-p0 x)). Default 1, which is SiLU.</summary>
    Swish = 9,

    /// <summary>x (1 + erf(x / sqrt(2))) / 2.</summary>
    Gelu = 10,

    /// <summary>1 / (1 + exp(-p0 x)). Default 1.</summary>
    Sigmoid = 11,

    /// <summary>tanh(p0 x). Default 1.</summary>
    Tanh = 12,

    /// <summary>x if x > p1, else ln(1 + exp(p0 x)) / p0. Defaults 1 and 20.</summary>
    Softplus = 13,
}
