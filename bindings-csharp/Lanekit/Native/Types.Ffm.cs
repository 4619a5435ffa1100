// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>A model.</summary>
public readonly struct LkFfm;

/// <summary>The examples of a file.</summary>
public readonly struct LkFfmData;

/// <summary>Sparse examples. Example i owns the entries from <c>offsets[i]</c> up to <c>offsets[i +
/// 1]</c>, in any order. To take a part, advance <c>offsets</c>, <c>labels</c> and <c>weights</c>,
/// and lower <c>count</c>.</summary>
public unsafe struct LkFfmExamples
{
    /// <summary>The number of examples.</summary>
    public nuint Count;

    /// <summary><c>count + 1</c> offsets that never fall. The first need not be 0.</summary>
    public nuint* Offsets;

    /// <summary>Each entry's field, numbered from 0. The model grows with the greatest.</summary>
    public uint* Fields;

    /// <summary>Each entry's feature. Any numbers will do, such as hashes.</summary>
    public uint* Features;

    /// <summary>Each entry's value, which is finite.</summary>
    public float* Values;

    /// <summary>Each example's label: 1, or else 0 or -1. For a regression it is any finite number.
    /// Only fitting reads them.</summary>
    public float* Labels;

    /// <summary>NULL, or each example's weight in the loss, which is finite and at least 0. Only
    /// their ratios count, and an example of weight 0 is as if absent. Only fitting reads
    /// them.</summary>
    public float* Weights;
}

/// <summary>How far a fit or the prediction of a file has come. Losses are weighted means of the
/// log-loss in nats, or for a regression of the squared error. Later releases may add fields at the
/// end.</summary>
public unsafe struct LkFfmProgress
{
    /// <summary>The examples that are done, over all epochs, or those that have been read from
    /// files.</summary>
    public ulong ExamplesDone;

    /// <summary>The examples of all epochs, or 0 while files are read.</summary>
    public ulong ExamplesTotal;

    /// <summary>The time that <c>examples_done</c> took.</summary>
    public double Seconds;

    /// <summary>The loss of this epoch's examples so far, each taken before its step. NaN before
    /// any.</summary>
    public double Loss;

    /// <summary>The loss on the validation set, if there is one, in an epoch's last report.
    /// Otherwise NaN.</summary>
    public double ValidationLoss;

    /// <summary>The epoch, from 0.</summary>
    public uint Epoch;

    /// <summary>1 in the last report of each epoch.</summary>
    public byte EpochDone;

    /// <summary>The area under the ROC curve, whenever there is a <c>validation_loss</c>. NaN for a
    /// regression, and unless both labels occur.</summary>
    public double ValidationAuc;

    /// <summary>The root of the mean squared error of the predictions, whenever there is a
    /// <c>validation_loss</c>.</summary>
    public double ValidationRmse;
}

/// <summary>The settings of a model. Fill them with <c>lk_ffm_options_init</c>, and then change
/// what you need.</summary>
public unsafe struct LkFfmOptions
{
    /// <summary>The size of this struct, so that later releases can add fields.</summary>
    public nuint StructSize;

    /// <summary>Seeds the initial weights and the order of the examples. Default 1.</summary>
    public ulong Seed;

    /// <summary>The most bytes that fitting may take for the model. With k distinct features, m
    /// fields and d for <c>latent_dim</c>, that is about 4 k m (d + 1), or twice that with early
    /// stopping, and 4 m m d more. <c>lk_ffm_partial_fit</c> needs that for the features of its
    /// examples, beside the model itself. Whatever the limit, m m d is at most 2^24. Default 8
    /// GiB.</summary>
    public ulong MemoryLimit;

    /// <summary>The length of each latent vector, at least 1. It costs as much as the next multiple
    /// of 4. Default 20.</summary>
    public uint LatentDim;

    /// <summary>The most passes over the examples, at least 1. Default 5.</summary>
    public uint Epochs;

    /// <summary>AdaGrad's learning rate, above 0. Default 0.1.</summary>
    public float LearningRate;

    /// <summary>The L2 penalty on the linear weights, at least 0. Default 0.0001.</summary>
    public float LambdaLinear;

    /// <summary>The L2 penalty on the latent weights, at least 0. Default 0.0001.</summary>
    public float LambdaLatent;

    /// <summary>Unless 0, each example is divided by its L2 norm. Default 1.</summary>
    public ushort Normalize;

    /// <summary>Unless 0, each pass takes the examples in a new random order. Default 1.</summary>
    public ushort Shuffle;

    /// <summary>The most threads that read and fit, the caller's included, up to 1024. They end
    /// with the call, and their number changes no bit. Default 0: what <c>lk_get_num_threads</c>
    /// then says.</summary>
    public uint Workers;

    /// <summary>With a validation set, fitting stops after this many epochs in a row without a new
    /// best <c>metric</c> on it, and the model keeps the weights of its best epoch, also if all
    /// epochs ran. With 0 the scores are only reported. Default 1.</summary>
    public uint Patience;

    /// <summary>The most bytes of a training file's examples that are in memory, at 12 for each
    /// entry and 24 for each example. A validation file has a quarter as many. A larger file goes
    /// through a temporary cache, and is shuffled by blocks. At least 65536. Default 256
    /// MiB.</summary>
    public ulong BufferSize;

    /// <summary>Default <c>LK_FFM_CLASSIFICATION</c>.</summary>
    public FfmObjective Objective;

    /// <summary>Default <c>LK_FFM_LOSS</c>.</summary>
    public FfmMetric Metric;

    /// <summary>The share of the examples that <c>lk_ffm_fit</c> and <c>lk_ffm_fit_file</c> hold
    /// out as the validation set, if they are given none. It is below 1. Unless both that share and
    /// the rest have 20 examples, five folds choose the number of epochs instead. Default
    /// 0.</summary>
    public float ValidationFraction;

    /// <summary>A feature gets weights only if it occurs this often in one call, at least 1.
    /// Default 1.</summary>
    public uint MinCount;
}

/// <summary>How well a model predicts the labels of a file. If that has none, each score is
/// NaN.</summary>
public unsafe struct LkFfmScores
{
    /// <summary>The mean log-loss in nats, or for a regression the mean squared error.</summary>
    public double Loss;

    /// <summary>The area under the ROC curve. NaN for a regression, and unless both labels
    /// occur.</summary>
    public double Auc;

    /// <summary>The root of the mean squared error of the probabilities, or of the predicted
    /// labels.</summary>
    public double Rmse;
}
