// The types of ffm.h.

namespace Lanekit.Native;

/// <summary>A factorization machine, which is known only by its address.</summary>
public readonly struct LkFfm;

/// <summary>The examples of a file, which are known only by its address.</summary>
public readonly struct LkFfmData;

/// <summary>Sparse examples.</summary>
public unsafe struct LkFfmExamples
{
    /// <summary>The number of examples.</summary>
    public nuint Count;

    /// <summary><c>count + 1</c> offsets that never fall.</summary>
    public nuint* Offsets;

    /// <summary>Each entry's field, numbered from 0.</summary>
    public uint* Fields;

    /// <summary>Each entry's feature.</summary>
    public uint* Features;

    /// <summary>Each entry's value, which is finite.</summary>
    public float* Values;

    /// <summary>Each example's label: 1, or else 0 or -1.</summary>
    public float* Labels;

    /// <summary>
    /// NULL, or each example's weight in the loss, which is finite and at least 0.
    /// </summary>
    public float* Weights;
}

/// <summary>How far fitting has come.</summary>
public struct LkFfmProgress
{
    /// <summary>
    /// The examples that are done, over all epochs, or those that have been read from files.
    /// </summary>
    public ulong ExamplesDone;

    /// <summary>The examples of all epochs, or 0 while files are read.</summary>
    public ulong ExamplesTotal;

    /// <summary>The time that <c>examples_done</c> took.</summary>
    public double Seconds;

    /// <summary>The loss of this epoch's examples so far, each taken before its step.</summary>
    public double Loss;

    /// <summary>
    /// The loss on the validation set, if there is one, in an epoch's last report.
    /// </summary>
    public double ValidationLoss;

    /// <summary>The epoch, from 0.</summary>
    public uint Epoch;

    /// <summary>1 in the last report of each epoch.</summary>
    public byte EpochDone;
}

/// <summary>The settings of a model.</summary>
public struct LkFfmOptions
{
    /// <summary>The size of this struct, so that later releases can add fields.</summary>
    public nuint StructSize;

    /// <summary>Seeds the initial weights and the order of the examples.</summary>
    public ulong Seed;

    /// <summary>The most bytes that fitting may take for the model.</summary>
    public ulong MemoryLimit;

    /// <summary>The length of each latent vector, at least 1.</summary>
    public uint LatentDim;

    /// <summary>The most passes over the examples, at least 1.</summary>
    public uint Epochs;

    /// <summary>AdaGrad's learning rate, above 0.</summary>
    public float LearningRate;

    /// <summary>The L2 penalty on the linear weights, at least 0.</summary>
    public float LambdaLinear;

    /// <summary>The L2 penalty on the latent weights, at least 0.</summary>
    public float LambdaLatent;

    /// <summary>Unless 0, each example is divided by its L2 norm.</summary>
    public ushort Normalize;

    /// <summary>Unless 0, each pass takes the examples in a new random order.</summary>
    public ushort Shuffle;

    /// <summary>The threads that fit without locks, the caller's included, at most 1024.</summary>
    public uint Workers;

    /// <summary>
    /// With a validation set, fitting stops after this many epochs in a row without a new lowest
    /// loss on it, and the model keeps the weights of its best epoch, also if all epochs ran.
    /// </summary>
    public uint Patience;
}
