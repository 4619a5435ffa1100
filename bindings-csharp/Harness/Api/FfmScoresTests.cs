using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

/// <summary>The scores of reports and of files, beside those that the predictions have.</summary>
static class FfmScoresTests
{
    public static void Test()
    {
        Classification();
        Regression();
        Files();
        WatchingAndCancelling();
    }

    static double MeanSquare(float[] predictions, float[] labels) =>
        predictions.Zip(labels, (p, label) => Math.Pow(p - label, 2)).Average();

    static double LogLoss(float[] predictions, float[] labels) =>
        predictions.Zip(labels, (p, label) => -Math.Log(label > 0 ? p : 1 - p)).Average();

    /// <summary>The share of the pairs with both labels that are in order. A tie is half.</summary>
    static double Auc(float[] predictions, float[] labels)
    {
        var byLabel = predictions.Zip(labels).ToLookup(it => it.Second, it => it.First);
        return byLabel[1].Average(one => byLabel[0].Average(zero => Math.Sign(one - zero) + 1)) / 2;
    }

    static FfmScores? PredictFile(FfmModel model, string path)
    {
        string output = TemporaryPath("predictions.txt");
        FfmScores? scores = model.PredictFile(path, output);
        float[] want = model.Predict(FfmExamples.Read(path, model.Options.Objective));
        Check(File.ReadLines(output).Select(float.Parse).SequenceEqual(want));
        return scores;
    }

    /// <summary>The AUC and the loss are best at different epochs here.</summary>
    static void Classification()
    {
        string validation = ClickFile(400, seed: 5);
        using FfmModel model = new(new() { Metric = FfmMetric.Auc, Epochs = 30, Patience = 30 });
        List<FfmProgress> reports = [];
        model.Fit(ClickFile(2000, seed: 4), validation, new Listener<FfmProgress>(reports.Add));
        FfmProgress[] epochs = [.. reports.Where(report => report.IsEpochDone)];
        FfmProgress kept = epochs[model.EpochCount - 1];
        Check(kept == epochs.MaxBy(report => report.ValidationAuc));
        Check(kept != epochs.MinBy(report => report.ValidationLoss));

        var examples = FfmExamples.Read(validation);
        float[] p = model.Predict(examples), labels = examples.Labels.ToArray();
        double[] want = [LogLoss(p, labels), Auc(p, labels), Math.Sqrt(MeanSquare(p, labels))];
        var (loss, auc, rmse) = PredictFile(model, validation)!.Value;
        CheckClose([loss, auc!.Value, rmse], want, 1e-4);
        double?[] reported = [kept.ValidationLoss, kept.ValidationAuc, kept.ValidationRmse];
        CheckClose([.. reported.OfType<double>()], want, 1e-4);
    }

    static void Regression()
    {
        var prices = FfmExamples.Read("prices.ffm", FfmObjective.Regression);
        using FfmModel model = new(
            new() { Objective = FfmObjective.Regression, Epochs = 10, Patience = 0 });
        FfmProgress last = default;
        model.Fit(prices, prices, new Listener<FfmProgress>(report => last = report));
        double square = MeanSquare(model.Predict(prices), prices.Labels.ToArray());
        var (loss, auc, rmse) = PredictFile(model, "prices.ffm")!.Value;
        double[] want = [square, Math.Sqrt(square)];
        CheckClose([loss, rmse], want, 1e-4);
        CheckClose([last.ValidationLoss!.Value, last.ValidationRmse!.Value], want, 1e-4);
        Check(auc is null && last.ValidationAuc is null);

        model.Options = model.Options with { Epochs = 500 };
        model.Fit("prices.ffm");
        CheckClose(model.Predict(prices), [1e6, 3e6, 3e6, -1e6], 0.02);
    }

    static void Files()
    {
        using FfmModel model = new();
        string output = TemporaryFile("old.txt", "old");
        CheckThrows(InvalidArgument, () => model.PredictFile("xor.ffm", output), "fitted");
        model.Fit("xor.ffm");
        Check(PredictFile(model, TemporaryFile("unlabelled.ffm", "0:0:1\n0:1:1\n")) is null);
        string ones = TemporaryFile("ones.ffm", "1 0:0:1\n");
        Check(PredictFile(model, ones) is { Auc: null, Loss: > 0 });

        string bad = TemporaryFile("bad.ffm", "1 0:0:1\n0 0:x:1\n"), none = TemporaryPath("none");
        CheckThrows(MalformedFile, () => model.PredictFile(bad, output), bad, "line 2");
        CheckThrows(IOFailed, () => model.PredictFile(none, output), none);
        CheckThrows(IOFailed, () => model.PredictFile("xor.ffm", Path.Combine(none, "out")), none);
        CheckRejects("outputPath", () => model.PredictFile("xor.ffm", ""));
        Check(File.ReadAllText(output) == "old");
    }

    static void WatchingAndCancelling()
    {
        using FfmModel model = new();
        model.Fit("xor.ffm");
        string output = TemporaryFile("old.txt", "old");
        using CancellationTokenSource source = new();
        Listener<FfmProgress> cancelling = new(_ => source.Cancel());
        CheckThrows<OperationCanceledException>(
            () => model.PredictFile("xor.ffm", output, cancelling, source.Token));
        Check(File.ReadAllText(output) == "old");

        FfmProgress last = default;
        model.PredictFile("xor.ffm", output, new Listener<FfmProgress>(report => last = report));
        Check(last is { ExamplesDone: 4, ExamplesTotal: 0 } && File.ReadLines(output).Count() == 4);
    }
}
