namespace Lanekit;

/// <summary>How well an <see cref="FfmModel"/> predicts the labels of a file.</summary>
/// <param name="Loss">
/// The mean log-loss in nats, or for a regression the mean squared error.
/// </param>
/// <param name="Auc">
/// The area under the ROC curve. Null for a regression, and unless both labels occur.
/// </param>
/// <param name="Rmse">
/// The root of the mean squared error of the probabilities, or of the predicted labels.
/// </param>
public readonly record struct FfmScores(double Loss, double? Auc, double Rmse)
{
    /// <summary>The library gives NaN for a score that does not exist.</summary>
    internal static double? UnlessNaN(double score) => double.IsNaN(score) ? null : score;

    internal static FfmScores? Of(in LkFfmScores native) =>
        double.IsNaN(native.Loss) ? null : new(native.Loss, UnlessNaN(native.Auc), native.Rmse);
}
