namespace Lanekit;

/// <summary>
/// How far a fit or the prediction of a file has come. Losses are weighted means of the log-loss in
/// nats, or for a regression of the squared error.
/// </summary>
public readonly record struct FfmProgress
{
    internal FfmProgress(in LkFfmProgress native)
    {
        ExamplesDone = long.CreateSaturating(native.ExamplesDone);
        ExamplesTotal = long.CreateSaturating(native.ExamplesTotal);
        Elapsed = TimeSpan.FromSeconds(native.Seconds);
        Loss = native.Loss;
        ValidationLoss = FfmScores.UnlessNaN(native.ValidationLoss);
        ValidationAuc = FfmScores.UnlessNaN(native.ValidationAuc);
        ValidationRmse = FfmScores.UnlessNaN(native.ValidationRmse);
        Epoch = (int)native.Epoch;
        IsEpochDone = native.EpochDone != 0;
    }

    /// <summary>The examples that are done over all epochs, or read so far from files.</summary>
    public long ExamplesDone { get; init; }

    /// <summary>The examples of all epochs, or 0 while files are read.</summary>
    public long ExamplesTotal { get; init; }

    /// <summary>The time that <see cref="ExamplesDone"/> took.</summary>
    public TimeSpan Elapsed { get; init; }

    /// <summary>
    /// The loss of this epoch's examples so far, each taken before its step. NaN before any.
    /// </summary>
    public double Loss { get; init; }

    /// <summary>The loss on the validation set, if any, in the last report of an epoch.</summary>
    public double? ValidationLoss { get; init; }

    /// <summary>
    /// The area under the ROC curve, whenever there is a <see cref="ValidationLoss"/>. Null for a
    /// regression, and unless both labels occur.
    /// </summary>
    public double? ValidationAuc { get; init; }

    /// <summary>
    /// The root of the mean squared error, whenever there is a <see cref="ValidationLoss"/>.
    /// </summary>
    public double? ValidationRmse { get; init; }

    /// <summary>The epoch, from 0.</summary>
    public int Epoch { get; init; }

    /// <summary>Whether this is the last report of its epoch.</summary>
    public bool IsEpochDone { get; init; }
}
