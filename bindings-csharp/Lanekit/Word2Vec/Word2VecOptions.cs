namespace Lanekit;

/// <summary>The settings of a <see cref="Word2VecModel"/>.</summary>
public sealed record Word2VecOptions
{
    /// <summary>Makes the library's defaults, which are gensim's but for the workers.</summary>
    public Word2VecOptions()
    {
        LkWord2VecOptions native = NativeDefaults();
        VectorSize = (int)native.VectorSize;
        Window = (int)native.Window;
        MinCount = (int)native.MinCount;
        Epochs = (int)native.Epochs;
        SkipGram = native.SkipGram != 0;
        NegativeSamples = (int)native.Negative;
        NegativeExponent = native.NsExponent;
        ShareNegatives = native.ShareNegatives != 0;
        HierarchicalSoftmax = native.HierarchicalSoftmax != 0;
        CbowMean = native.CbowMean != 0;
        ShrinkWindows = native.ShrinkWindows != 0;
        Sample = native.Sample;
        LearningRate = native.Alpha;
        MinLearningRate = native.MinAlpha;
        Seed = native.Seed;
        Workers = (int)native.Workers;
        MinNgramLength = (int)native.MinN;
        MaxNgramLength = (int)native.MaxN;
        Buckets = (int)native.Bucket;
    }

    /// <summary>The floats in a vector, from 1 to 65536. Default 100.</summary>
    public int VectorSize { get; init; }

    /// <summary>The most context words on either side, at least 1. Default 5.</summary>
    public int Window { get; init; }

    /// <summary>Rarer words are left out. Default 5.</summary>
    public int MinCount { get; init; }

    /// <summary>The passes over the corpus in one training, at least 1. Default 5.</summary>
    public int Epochs { get; init; }

    /// <summary>Whether to train skip-gram rather than CBOW. Default false.</summary>
    public bool SkipGram { get; init; }

    /// <summary>
    /// The negative samples per step, at most 1000. It may be 0 only with
    /// <see cref="HierarchicalSoftmax"/>. Default 5.
    /// </summary>
    public int NegativeSamples { get; init; }

    /// <summary>Negatives follow the counts to this power, from -10 to 10. Default 0.75.</summary>
    public double NegativeExponent { get; init; }

    /// <summary>
    /// Whether skip-gram draws one set of negatives for several pairs. That is faster, but leaves
    /// gensim's algorithm. Default false.
    /// </summary>
    public bool ShareNegatives { get; init; }

    /// <summary>Whether hierarchical softmax is trained. Default false.</summary>
    public bool HierarchicalSoftmax { get; init; }

    /// <summary>Whether CBOW takes the context's mean rather than its sum. Default true.</summary>
    public bool CbowMean { get; init; }

    /// <summary>Whether each word's window is shortened at random. Default true.</summary>
    public bool ShrinkWindows { get; init; }

    /// <summary>
    /// Words above this share of the corpus are thinned; from 1 on it is a count, and 0 keeps all.
    /// Default 0.001.
    /// </summary>
    public double Sample { get; init; }

    /// <summary>The learning rate at the start, above 0. Default 0.025.</summary>
    public float LearningRate { get; init; }

    /// <summary>
    /// The rate at the end, from 0 to <see cref="LearningRate"/>. Default 0.0001.
    /// </summary>
    public float MinLearningRate { get; init; }

    /// <summary>Seeds the initial vectors and every draw. Default 1.</summary>
    public ulong Seed { get; init; }

    /// <summary>
    /// The threads that read and train, at most 1024. Their number changes no bit, unless
    /// <see cref="HierarchicalSoftmax"/> is set. Default 0, which stands for
    /// <see cref="LanekitRuntime.ThreadCount"/>.
    /// </summary>
    public int Workers { get; init; }

    /// <summary>
    /// The fewest characters of an n-gram, from 1 to <see cref="MaxNgramLength"/>. Default 3.
    /// </summary>
    public int MinNgramLength { get; init; }

    /// <summary>
    /// The most characters of an n-gram, up to 255. Unless it is 0, the model is FastText's, and
    /// has a vector for any word. The usual value is 6. Default 0.
    /// </summary>
    public int MaxNgramLength { get; init; }

    /// <summary>
    /// The rows that the n-grams share, at least 1. Each has <see cref="VectorSize"/> floats.
    /// Default 2000000.
    /// </summary>
    public int Buckets { get; init; }

    internal LkWord2VecOptions ToNative() => NativeDefaults() with
    {
        VectorSize = Require.Unsigned(VectorSize),
        Window = Require.Unsigned(Window),
        MinCount = Require.Unsigned(MinCount),
        Epochs = Require.Unsigned(Epochs),
        SkipGram = Convert.ToByte(SkipGram),
        Negative = Require.Unsigned(NegativeSamples),
        NsExponent = NegativeExponent,
        ShareNegatives = Convert.ToByte(ShareNegatives),
        HierarchicalSoftmax = Convert.ToByte(HierarchicalSoftmax),
        CbowMean = Convert.ToByte(CbowMean),
        ShrinkWindows = Convert.ToByte(ShrinkWindows),
        Sample = Sample,
        Alpha = LearningRate,
        MinAlpha = MinLearningRate,
        Seed = Seed,
        Workers = Require.Unsigned(Workers),
        MinN = Require.Unsigned(MinNgramLength),
        MaxN = Require.Unsigned(MaxNgramLength),
        Bucket = Require.Unsigned(Buckets),
    };

    private static unsafe LkWord2VecOptions NativeDefaults()
    {
        LkWord2VecOptions options;
        lk_word2vec_options_init(&options, (nuint)sizeof(LkWord2VecOptions)).ThrowIfRefused();
        return options;
    }
}
