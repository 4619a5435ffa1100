using Microsoft.ML.Trainers;
using static Microsoft.ML.Transforms.LpNormNormalizingEstimatorBase;

namespace Lanekit.MlNet;

/// <summary>
/// A job for ML.NET, and how far its metrics may differ between two libraries. Each trains on one
/// thread, in the order of the file, so that only the library's rounding can move them.
/// </summary>
internal sealed record Pipeline(string Name, double Tolerance, Func<Adult, Metric[]> Run)
{
    public static readonly Pipeline[] All =
    [
        new("FFM", 2e-5, data => Classify(data, Ffm.Trainer(shuffle: false))),
        new("SDCA", 1e-4, Sdca),
        new("SDCA, dense", 1e-4, data => Sdca(Dense.Of(data))),
        new("L-BFGS", 5e-3, Lbfgs),
        new("k-means", 1e-4, KMeans),
        new("Fourier map, sparse", 1e-3, Fourier),
        new("Fourier map, dense", 1e-3, data => Fourier(Dense.Of(data))),
        new("Global contrast", 1e-4, data => GlobalContrast(Dense.Of(data))),
        new("L1 norm", 1e-4, data => LpNorm(data, NormFunction.L1, centre: false)),
        new("L2 norm", 1e-4, data => LpNorm(data, NormFunction.L2, centre: false)),
        new("L1 norm, centred", 1e-4, data => LpNorm(data, NormFunction.L1, centre: true)),
        new("Max norm, centred", 1e-4, data => LpNorm(data, NormFunction.Infinity, centre: true)),
    ];

    private static TransformsCatalog Transforms => Adult.NewContext().Transforms;

    private static BinaryClassificationCatalog.BinaryClassificationTrainers Classifiers =>
        Adult.NewContext().BinaryClassification.Trainers;

    private static Metric[] Classify(Adult data, IEstimator<ITransformer> trainer) =>
        Metric.OfClassifier(trainer.Fit(data.Train).Transform(data.Test));

    /// <summary>All 20 passes run, so that rounding cannot change their number.</summary>
    private static Metric[] Sdca(Adult data) =>
        Classify(data, Classifiers.SdcaLogisticRegression(
            new SdcaLogisticRegressionBinaryTrainer.Options
            {
                L2Regularization = 1e-4f,
                L1Regularization = 0.1f,
                MaximumNumberOfIterations = 20,
                ConvergenceTolerance = float.Epsilon,
                Shuffle = false,
                NumberOfThreads = 1,
            }));

    private static Metric[] Lbfgs(Adult data) =>
        Classify(data, Classifiers.LbfgsLogisticRegression(
            new LbfgsLogisticRegressionBinaryTrainer.Options
            {
                MaximumNumberOfIterations = 60,
                NumberOfThreads = 1,
            }));

    private static Metric[] KMeans(Adult data)
    {
        KMeansTrainer trainer = Adult.NewContext().Clustering.Trainers.KMeans(
            new KMeansTrainer.Options { NumberOfClusters = 8, NumberOfThreads = 1 });
        return Metric.OfClusters(trainer.Fit(data.Train).Transform(data.Test));
    }

    /// <summary>The rank is no multiple of 4, so the matrices have padding.</summary>
    private static Metric[] Fourier(Adult data) =>
        Sdca(data.Through(Transforms.ApproximatedKernelMap(Adult.Features, rank: 150, seed: 1)));

    private static Metric[] GlobalContrast(Adult data) =>
        Sdca(data.Through(Transforms.NormalizeGlobalContrast(Adult.Features)));

    private static Metric[] LpNorm(Adult data, NormFunction norm, bool centre) =>
        Sdca(data.Through(
            Transforms.NormalizeLpNorm(Adult.Features, norm: norm, ensureZeroMean: centre)));
}
