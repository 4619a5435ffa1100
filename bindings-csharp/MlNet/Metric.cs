namespace Lanekit.MlNet;

/// <summary>One figure of a fitted model, on the test set.</summary>
internal sealed record Metric(string Name, double Value)
{
    public const string Auc = "AUC";

    /// <summary>A classifier's AUC, and its log-loss in bits.</summary>
    public static Metric[] OfClassifier(IDataView scored)
    {
        var metrics = Adult.NewContext().BinaryClassification.Evaluate(scored);
        return [new(Auc, metrics.AreaUnderRocCurve), new("Log-loss", metrics.LogLoss)];
    }

    public static Metric[] OfClusters(IDataView scored) =>
        [new("Mean distance", Adult.NewContext().Clustering.Evaluate(scored).AverageDistance)];
}
