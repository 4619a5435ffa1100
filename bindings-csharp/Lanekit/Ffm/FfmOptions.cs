namespace Lanekit;

/// <summary>The settings of an <see cref="FfmModel"/>.</summary>
public sealed record FfmOptions
{
    /// <summary>Makes the library's defaults, which are ML.NET's where it has them.</summary>
    public FfmOptions()
        : this(NativeDefaults())
    {
    }

    internal FfmOptions(in LkFfmOptions native)
    {
        LatentDimension = int.CreateSaturating(native.LatentDim);
        Epochs = int.CreateSaturating(native.Epochs);
        LearningRate = native.LearningRate;
        LambdaLinear = native.LambdaLinear;
        LambdaLatent = native.LambdaLatent;
        Normalize = native.Normalize != 0;
        Shuffle = native.Shuffle != 0;
        Seed = native.Seed;
        Patience = int.CreateSaturating(native.Patience);
        Workers = int.CreateSaturating(native.Workers);
        MemoryLimit = long.CreateSaturating(native.MemoryLimit);
        BufferSize = long.CreateSaturating(native.BufferSize);
        Objective = native.Objective;
        Metric = native.Metric;
        ValidationFraction = native.ValidationFraction;
        MinCount = int.CreateSaturating(native.MinCount);
    }

    /// <summary>
    /// What the model predicts. Default <see cref="FfmObjective.Classification"/>.
    /// </summary>
    public FfmObjective Objective { get; init; }

    /// <summary>
    /// The length of each latent vector, at least 1. It costs as much as the next multiple of 4.
    /// Default 20.
    /// </summary>
    public int LatentDimension { get; init; }

    /// <summary>The most passes over the examples, at least 1. Default 5.</summary>
    public int Epochs { get; init; }

    /// <summary>AdaGrad's learning rate, above 0. Default 0.1.</summary>
    public float LearningRate { get; init; }

    /// <summary>The L2 penalty on the linear weights, at least 0. Default 0.0001.</summary>
    public float LambdaLinear { get; init; }

    /// <summary>The L2 penalty on the latent weights, at least 0. Default 0.0001.</summary>
    public float LambdaLatent { get; init; }

    /// <summary>Whether each example is divided by its L2 norm. Default true.</summary>
    public bool Normalize { get; init; }

    /// <summary>Whether each pass takes the examples in a new random order. Default true.</summary>
    public bool Shuffle { get; init; }

    /// <summary>Seeds the initial weights and the order of the examples. Default 1.</summary>
    public ulong Seed { get; init; }

    /// <summary>
    /// With a validation set, fitting stops after this many epochs in a row without a new best
    /// <see cref="Metric"/>, and keeps the weights of the best epoch. With 0 it never stops early,
    /// and keeps the last weights. Default 1.
    /// </summary>
    public int Patience { get; init; }

    /// <summary>What early stopping watches. Default <see cref="FfmMetric.Loss"/>.</summary>
    public FfmMetric Metric { get; init; }

    /// <summary>
    /// The share of the examples that <c>Fit</c> holds out as the validation set, if it is given
    /// none. It is below 1. Nothing is held out unless both that share and the rest have 20
    /// examples. Default 0.
    /// </summary>
    public float ValidationFraction { get; init; }

    /// <summary>
    /// A feature gets weights only if it occurs this often in one call, at least 1. Default 1.
    /// </summary>
    public int MinCount { get; init; }

    /// <summary>
    /// The most threads that read and fit, up to 1024. Their number changes no bit of the model.
    /// Default 0, which stands for <see cref="LanekitRuntime.ThreadCount"/>.
    /// </summary>
    public int Workers { get; init; }

    /// <summary>
    /// The most bytes that fitting may take for the model, which is about 4 × features × fields ×
    /// (<see cref="LatentDimension"/> + 1), or twice that with early stopping. Default 8 GiB.
    /// </summary>
    public long MemoryLimit { get; init; }

    /// <summary>
    /// The most bytes of a training file's examples that are in memory, at 12 for each entry and 24
    /// for each example. A validation file has a quarter as many. A larger file goes through a
    /// temporary cache, and is shuffled by blocks. At least 65536. Default 256 MiB.
    /// </summary>
    public long BufferSize { get; init; }

    internal LkFfmOptions ToNative()
    {
        ArgumentOutOfRangeException.ThrowIfNegative(MemoryLimit);
        ArgumentOutOfRangeException.ThrowIfNegative(BufferSize);
        return NativeDefaults() with
        {
            LatentDim = Require.Unsigned(LatentDimension),
            Epochs = Require.Unsigned(Epochs),
            LearningRate = LearningRate,
            LambdaLinear = LambdaLinear,
            LambdaLatent = LambdaLatent,
            Normalize = Convert.ToUInt16(Normalize),
            Shuffle = Convert.ToUInt16(Shuffle),
            Seed = Seed,
            Patience = Require.Unsigned(Patience),
            Workers = Require.Unsigned(Workers),
            MemoryLimit = (ulong)MemoryLimit,
            BufferSize = (ulong)BufferSize,
            Objective = Objective,
            Metric = Metric,
            ValidationFraction = ValidationFraction,
            MinCount = Require.Unsigned(MinCount),
        };
    }

    private static unsafe LkFfmOptions NativeDefaults()
    {
        LkFfmOptions options;
        lk_ffm_options_init(&options, (nuint)sizeof(LkFfmOptions)).ThrowIfRefused();
        return options;
    }
}
