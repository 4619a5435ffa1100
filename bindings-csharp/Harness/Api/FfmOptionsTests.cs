using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

/// <summary>Each setting reaches the library, and does there what it says.</summary>
static class FfmOptionsTests
{
    static readonly FfmExamples Xor = FfmExamples.Read("xor.ffm");

    public static void Test()
    {
        Values();
        Changing();
        MinCount();
        ValidationFraction();
        BufferSize();
    }

    static void Values()
    {
        using FfmModel usual = new();
        Check(usual.Options is { LatentDimension: 20, Epochs: 5, LearningRate: 0.1f, Seed: 1 });
        Check(usual.Options is { LambdaLinear: 1e-4f, LambdaLatent: 1e-4f, Patience: 1 });
        Check(usual.Options is { Normalize: true, Shuffle: true, MemoryLimit: 8L << 30 });
        Check(usual.Options is { Objective: FfmObjective.Classification, Metric: FfmMetric.Loss });
        Check(usual.Options is { BufferSize: 256 << 20, ValidationFraction: 0, MinCount: 1 });

        FfmOptions options = new()
        {
            LatentDimension = 3, Epochs = 4, LearningRate = 0.5f, LambdaLinear = 0.25f,
            LambdaLatent = 0.125f, Normalize = false, Seed = ulong.MaxValue, Patience = 6,
            Workers = 2, MemoryLimit = 5L << 32, BufferSize = 3L << 32, MinCount = 7,
            Objective = FfmObjective.Regression, Metric = FfmMetric.Rmse,
            ValidationFraction = 0.75f,
        };
        using FfmModel unusual = new(options), ordered = new(new() { Shuffle = false });
        Check(unusual.Options == options && ordered.Options is { Shuffle: false, Normalize: true });

        CheckOutOfRange("Epochs", () => _ = new FfmModel(new() { Epochs = -1 }));
        CheckOutOfRange("MemoryLimit", () => _ = new FfmModel(new() { MemoryLimit = -1 }));
        CheckThrows(InvalidArgument, () => _ = new FfmModel(new() { Epochs = 0 }), "epochs");
        CheckOutOfRange("BufferSize", () => _ = new FfmModel(new() { BufferSize = -1 }));
        CheckOutOfRange("MinCount", () => _ = new FfmModel(new() { MinCount = -1 }));
        CheckThrows(InvalidArgument,
            () => _ = new FfmModel(options with { Metric = FfmMetric.Auc }), "metric");
        using FfmModel small = new(new() { MemoryLimit = 100 });
        CheckThrows(InvalidArgument, () => small.Fit(Xor), "memory_limit");
    }

    static void Changing()
    {
        string path = TemporaryPath("model.safetensors");
        using FfmModel model = new();
        model.Options = new() { LatentDimension = 3, Metric = FfmMetric.Rmse, MinCount = 2 };
        model.Fit(Xor);
        model.Save(path);
        using var loaded = FfmModel.Load(path);
        Check(loaded.Options == model.Options);

        FfmOptions longer = loaded.Options with { Epochs = 9, Workers = 2 };
        loaded.Options = longer;
        CheckRefuses(longer with { LatentDimension = 4 }, "latent_dim");
        CheckRefuses(longer with { Normalize = false }, "normalize");
        CheckRefuses(longer with { Objective = FfmObjective.Regression }, "objective");
        CheckRefuses(longer with { Epochs = 0 }, "epochs");
        CheckThrows<ArgumentNullException>(() => loaded.Options = null!);
        Check(loaded.Options == longer && loaded.Predict(Xor).SequenceEqual(model.Predict(Xor)));
        loaded.Fit(Xor);
        Check(loaded.EpochCount == 9);

        void CheckRefuses(FfmOptions options, string name) =>
            CheckThrows(InvalidArgument, () => loaded.Options = options, name);
    }

    /// <summary>Of the first three examples' features, 0 and 2 occur twice.</summary>
    static void MinCount()
    {
        using FfmModel model = new(new() { MinCount = 2 });
        model.Fit(Xor[..3]);
        float ofUnseen = model.Predict([0], [99], [1]);
        Check(model.FeatureCount == 2 && model.Predict([0], [1], [1]) == ofUnseen);
        Check(model.Predict([0], [0], [1]) != ofUnseen);
    }

    static void ValidationFraction()
    {
        using FfmModel model = new(new() { ValidationFraction = 0.25f, Epochs = 500 });
        List<FfmProgress> reports = [];
        model.Fit(ClickFile(2000, seed: 1), null, new Listener<FfmProgress>(reports.Add));
        double[] losses = [.. reports.Select(report => report.ValidationLoss).OfType<double>()];
        Check(model.EpochCount < 100 && losses.Length == model.EpochCount + 1);
        Check(losses[^2] == losses.Min() && losses[^2] < 0.67);
    }

    /// <summary>The cache changes the order of the examples, and hardly what is learnt.</summary>
    static void BufferSize()
    {
        string training = ClickFile(10_000, seed: 2), test = ClickFile(2000, seed: 3);
        double whole = Loss(new()), cached = Loss(new() { BufferSize = 1 << 16 });
        Check(whole < 0.65 && cached != whole && Math.Abs(cached - whole) < 0.005);
        Check(Loss(new() { BufferSize = 1 << 16, Workers = 2 }) == cached);

        double Loss(FfmOptions options)
        {
            using FfmModel model = new(options);
            model.Fit(training);
            return model.PredictFile(test, TemporaryPath("predictions"))!.Value.Loss;
        }
    }
}
