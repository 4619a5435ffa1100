using System.Reflection;
using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class FfmModelTests
{
    static readonly FfmExamples Xor = FfmExamples.Read("xor.ffm");
    static readonly FfmOptions Long = new() { Epochs = 500 };

    public static void Test()
    {
        using FfmModel model = new(Long);
        Check(model is { FieldCount: 0, FeatureCount: 0, EpochCount: 0 });
        CheckThrows(InvalidArgument, () => model.Predict(Xor), "fitted");
        Fitting(model);
        float[] fitted = model.Predict(Xor);
        CheckClose(fitted, [0, 1, 1, 0], 0.1);

        Predicting(model, fitted);
        Files(model, fitted);
        Interruptions(model);
        BadExamples(model);
        TornExamples(model);
        Check(model.Predict(Xor).SequenceEqual(fitted));
        Weights();
        EarlyStopping();
    }

    static FfmExamples XorWith(float[]? labels, float[]? weights = null) =>
        new(Xor.Offsets, Xor.Fields, Xor.Features, Xor.Values, labels, weights);

    static void Fitting(FfmModel model)
    {
        List<FfmProgress> reports = [];
        model.Fit(XorWith([0, 1, 1, 0], weights: []), null, new Listener<FfmProgress>(reports.Add));
        Check(model is { FieldCount: 2, FeatureCount: 4, EpochCount: 500 });
        FfmProgress[] epochs = [.. reports.Where(report => report.IsEpochDone)];
        Check(epochs.Select(report => report.Epoch).SequenceEqual(Enumerable.Range(0, 500)));
        Check(epochs[0] is { ExamplesDone: 4, ExamplesTotal: 2000, Loss: > 0.6 });
        Check(epochs[^1] is { ExamplesDone: 2000, Loss: < 0.1, ValidationLoss: null });
        Check(epochs[^1] is { ValidationAuc: null, ValidationRmse: null });
        Check(epochs[^1].Elapsed > epochs[0].Elapsed);
    }

    static void Predicting(FfmModel model, float[] fitted)
    {
        float[] batch = new float[2];
        CheckAllocatesNothing(() => model.Predict(XorWith(null)[1..3], batch));
        Check(batch.SequenceEqual(fitted[1..3]));
        int[] fields = [0, 1], features = [0, 3];
        float[] values = [1, 2];
        CheckAllocatesNothing(() => batch[0] = model.Predict(fields, features, values));
        float ofIntercept = model.Predict([], [], []);
        Check(batch[0] == fitted[1] && model.Predict([0], [-5], [1]) == ofIntercept);
        Check(model.Predict(default) is [] && ofIntercept is > 0.45f and < 0.55f);
        Check(ParallelEnumerable.Range(0, 200).All(_ => model.Predict(Xor).SequenceEqual(fitted)));

        CheckRejects("probabilities", () => model.Predict(Xor, batch), "has 2", "have 4");
        CheckRejects("features", () => model.Predict([0, 1], [0], [1, 1]));
        CheckRejects("values", () => model.Predict([0, 1], [0, 1], [1]));
        CheckOutOfRange("fields", () => model.Predict([-1], [0], [1]));
        CheckThrows(InvalidArgument, () => model.Predict([0], [0], [float.NaN]), "values[0]");

        int[] offsets = [0, 1, 2];
        FfmExamples two = new(offsets, fields, features, values);
        CheckRejects("probabilities", () => model.Predict(two, values), "overlap");
        CheckRejects("probabilities",
            () => model.Predict(two, MemoryMarshal.Cast<int, float>(fields.AsSpan())));
        offsets[2] = 3;
        CheckThrows<InvalidOperationException>(() => model.Predict(two), "Offsets[2]");
        (offsets[1], offsets[2]) = (2, 1);
        CheckThrows(InvalidArgument, () => model.Predict(two), "offsets[2]");
    }

    static void Files(FfmModel model, float[] fitted)
    {
        using FfmModel fromFile = new(Long);
        fromFile.Fit(TemporaryFile("xor.ffm", File.ReadAllText("xor.ffm")));
        Check(fromFile.Predict(Xor).SequenceEqual(fitted));

        string path = TemporaryPath("model.safetensors");
        model.Save(path);
        using var loaded = FfmModel.Load(path);
        Check(loaded.Options == Long && loaded.Predict(Xor).SequenceEqual(fitted));

        using FfmModel limited = new(
            new() { Workers = 2, MemoryLimit = 1 << 20, BufferSize = 1 << 20 });
        limited.Fit(Xor);
        limited.Save(path);
        using var unlimited = FfmModel.Load(path);
        Check(unlimited.Options == new FfmOptions());

        File.WriteAllBytes(path, File.ReadAllBytes(path)[..^1]);
        CheckThrows(MalformedFile, () => FfmModel.Load(path), path);
        CheckThrows(IOFailed, () => model.Save(TemporaryPath("none/model")));
        CheckRejects("validationPath", () => model.Fit("xor.ffm", "xor.ffm\0"));
    }

    static void Interruptions(FfmModel model)
    {
        FfmExamples opposite = XorWith([1, 0, 0, 1]);
        CheckInterruptible<FfmProgress>((p, token) => model.Fit(opposite, null, p, token));
        CheckInterruptible<FfmProgress>((p, token) => model.Fit("xor.ffm", null, p, token));
    }

    static void BadExamples(FfmModel model)
    {
        CheckRejects("examples", () => model.Fit(XorWith(null)), "labels");
        CheckRejects("validation", () => model.Fit(Xor, XorWith(null)), "labels");
        CheckThrows(InvalidArgument, () => model.Fit(default(FfmExamples)), "count");
        CheckThrows(InvalidArgument, () => model.Fit(Xor, Xor[..0]), "validation");
        CheckThrows(InvalidArgument, () => model.Fit(XorWith([0, 1, 2, 0])), "labels[2]");
    }

    /// <summary>What a thread may read from a variable while another assigns to it.</summary>
    static void TornExamples(FfmModel model)
    {
        FfmExamples small = new((int[])[0, 1], new int[1], new int[1], new float[1],
            labels: new float[1], weights: new float[1]);
        foreach (string part in new[] { "Features", "Values", "Labels", "Weights" })
        {
            FieldInfo field = typeof(FfmExamples)
                .GetFields(BindingFlags.Instance | BindingFlags.NonPublic)
                .Single(field => field.Name.Contains(part));
            object torn = Xor;
            field.SetValue(torn, field.GetValue(small));
            CheckRejects(part.ToLowerInvariant(), () => model.Fit((FfmExamples)torn), "has 1");
            CheckRejects(part.ToLowerInvariant(), () => model.Predict((FfmExamples)torn), "has 1");
        }
    }

    /// <summary>One example with both labels is predicted as the share of their weights.</summary>
    static void Weights()
    {
        int[] offsets = [0, 1, 2], zeros = [0, 0];
        float[] values = [1, 1], labels = [1, 0], weights = [3, 1];
        using FfmModel model = new(new() { Epochs = 5000 });
        model.Fit(new FfmExamples(offsets, zeros, zeros, values, labels, weights));
        CheckClose([model.Predict([0], [0], [1])], [0.75], 0.01);
    }

    /// <summary>With the opposite labels, what is learnt raises the validation loss.</summary>
    static void EarlyStopping()
    {
        string opposite = TemporaryFile("opposite.ffm", "1 0:0:1 1:2:2\n0 0:0:1 1:3:2\n");
        using FfmModel model = new(Long with { Patience = 3 });
        List<FfmProgress> reports = [];
        model.Fit(Xor, FfmExamples.Read(opposite), new Listener<FfmProgress>(reports.Add));
        int kept = model.EpochCount;
        double[] losses = [.. reports.Select(report => report.ValidationLoss).OfType<double>()];
        Check(losses.Length == kept + 3 && losses[kept - 1] == losses.Min());
        float[] p = model.Predict(FfmExamples.Read(opposite));
        CheckClose([-(MathF.Log(p[0]) + MathF.Log(1 - p[1])) / 2], [losses.Min()], 1e-5);

        model.Fit("xor.ffm", opposite);
        Check(model.EpochCount == kept);
    }
}
