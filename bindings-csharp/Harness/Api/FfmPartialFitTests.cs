using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class FfmPartialFitTests
{
    static readonly FfmExamples Xor = FfmExamples.Read("xor.ffm");

    public static void Test()
    {
        using FfmModel model = new();
        model.PartialFit(Xor[..2]);
        Check(model is { FieldCount: 2, FeatureCount: 3, EpochCount: 1 });
        model.PartialFit(Xor, epochs: 500);
        Check(model is { FeatureCount: 4, EpochCount: 501 });
        float[] fitted = model.Predict(Xor);
        CheckClose(fitted, [0, 1, 1, 0], 0.1);

        Failures(model);
        Check(model.EpochCount == 501 && model.Predict(Xor).SequenceEqual(fitted));
        NewField(model);
        Checkpoints();
        EarlyStopping();
    }

    static void Failures(FfmModel model)
    {
        CheckInterruptible<FfmProgress>((p, token) => model.PartialFit(Xor, null, 3, p, token));
        CheckInterruptible<FfmProgress>(
            (p, token) => model.PartialFit("xor.ffm", null, 3, p, token));
        FfmExamples unlabelled = new(Xor.Offsets, Xor.Fields, Xor.Features, Xor.Values);
        CheckRejects("examples", () => model.PartialFit(unlabelled), "labels");
        CheckRejects("validation", () => model.PartialFit(Xor, unlabelled), "labels");
        CheckOutOfRange("epochs", () => model.PartialFit(Xor, epochs: 0));
        CheckOutOfRange("epochs", () => model.PartialFit("xor.ffm", epochs: -1));
        CheckRejects("validationPath", () => model.PartialFit("xor.ffm", "xor.ffm\0"));
        CheckThrows(MalformedFile, () => model.PartialFit("prices.ffm"), "line 1");
    }

    static void NewField(FfmModel model)
    {
        model.PartialFit(TemporaryFile("more.ffm", "1 2:7:1\n0 2:8:1\n"), epochs: 500);
        Check(model is { FieldCount: 3, FeatureCount: 6 });
        CheckClose([model.Predict([2], [7], [1]), model.Predict([2], [8], [1])], [1, 0], 0.2);
        CheckClose(model.Predict(Xor), [0, 1, 1, 0], 0.1);
    }

    /// <summary>A saved model continues too, but only a checkpoint with the same bits.</summary>
    static void Checkpoints()
    {
        using FfmModel model = new(new() { Epochs = 20 });
        string path = TemporaryPath("model.safetensors");
        CheckThrows(InvalidArgument, () => model.SaveCheckpoint(path), "fitted");
        model.Fit(Xor);
        model.Save(path);
        using var saved = FfmModel.Load(path);
        model.SaveCheckpoint(path);
        using var checkpoint = FfmModel.Load(path);

        model.PartialFit(Xor, epochs: 500);
        checkpoint.PartialFit("xor.ffm", epochs: 500);
        saved.PartialFit(Xor, epochs: 500);
        Check(checkpoint.Predict(Xor).SequenceEqual(model.Predict(Xor)));
        Check(saved.EpochCount == 520 && !saved.Predict(Xor).SequenceEqual(model.Predict(Xor)));
        CheckClose(saved.Predict(Xor), [0, 1, 1, 0], 0.1);
    }

    /// <summary>With the opposite labels, what is learnt raises the validation loss.</summary>
    static void EarlyStopping()
    {
        string opposite = TemporaryFile("opposite.ffm", "1 0:0:1 1:2:2\n0 0:0:1 1:3:2\n");
        using FfmModel onArrays = new(), onFiles = new();
        onArrays.PartialFit(Xor, FfmExamples.Read(opposite), epochs: 500);
        onFiles.PartialFit("xor.ffm", opposite, epochs: 500);
        Check(onArrays.EpochCount is > 0 and < 50 && onFiles.EpochCount == onArrays.EpochCount);
    }
}
