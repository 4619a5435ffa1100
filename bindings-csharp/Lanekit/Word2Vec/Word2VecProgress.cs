namespace Lanekit;

/// <summary>How far the building of a vocabulary, or a training, has come.</summary>
public readonly record struct Word2VecProgress
{
    internal Word2VecProgress(in LkWord2VecProgress native)
    {
        WordsDone = long.CreateSaturating(native.WordsDone);
        WordsTotal = long.CreateSaturating(native.WordsTotal);
        Elapsed = TimeSpan.FromSeconds(native.Seconds);
        Loss = native.Loss;
        LearningRate = native.Alpha;
        Epoch = (int)native.Epoch;
        IsEpochDone = native.EpochDone != 0;
    }

    /// <summary>The words that are done: over all epochs, or in a pass that only counts.</summary>
    public long WordsDone { get; init; }

    /// <summary>
    /// The words of all epochs. It is 0 in a pass that only counts: that which builds the
    /// vocabulary, and the first of each training.
    /// </summary>
    public long WordsTotal { get; init; }

    /// <summary>The time that <see cref="WordsDone"/> took.</summary>
    public TimeSpan Elapsed { get; init; }

    /// <summary>This epoch's loss so far, as a sum over its steps.</summary>
    public double Loss { get; init; }

    /// <summary>The latest learning rate.</summary>
    public float LearningRate { get; init; }

    /// <summary>The epoch, from 0.</summary>
    public int Epoch { get; init; }

    /// <summary>Whether this is the last report of its epoch, with its final loss.</summary>
    public bool IsEpochDone { get; init; }
}
