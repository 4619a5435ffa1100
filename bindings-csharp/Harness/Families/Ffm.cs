namespace Lanekit.Harness.Families;

/// <summary>
/// ffm.h. The labels of xor.ffm are the XOR of its two fields, which only the pair terms can fit.
/// prices.ffm has the same entries, with labels for a regression.
/// </summary>
static unsafe class Ffm
{
    const int ExampleCount = 4, EntryCount = 8;

    public static void Test()
    {
        ReadFile();
        FitAndPredict();
        ContinueRegression();
    }

    /// <summary>The content of xor.ffm, and an example with a feature that it lacks.</summary>
    static LkFfmExamples XorExamples() => new()
    {
        Count = ExampleCount,
        Offsets = Place<nuint>(0, 2, 4, 6, 8, 9),
        Fields = Place<uint>(0, 1, 0, 1, 0, 1, 0, 1, 0),
        Features = Place<uint>(0, 2, 0, 3, 1, 2, 1, 3, 4),
        Values = Place<float>(1, 2, 1, 2, 1, 2, 1, 2, 1),
        Labels = Place<float>(0, 1, 1, 0),
    };

    static bool Same<T>(T* a, T* b, int count) where T : unmanaged =>
        new ReadOnlySpan<T>(a, count).SequenceEqual(new ReadOnlySpan<T>(b, count));

    static void ReadFile()
    {
        LkFfmExamples want = XorExamples();
        Check(Call(lk_ffm_data_read)("xor.ffm", out var data, out LkFfmExamples got) == Ok);
        Check(got.Count == ExampleCount && got.Weights == null);
        Check(Same(got.Offsets, want.Offsets, ExampleCount + 1));
        Check(Same(got.Fields, want.Fields, EntryCount));
        Check(Same(got.Features, want.Features, EntryCount));
        Check(Same(got.Values, want.Values, EntryCount));
        Check(Same(got.Labels, want.Labels, ExampleCount));
        Call(lk_ffm_data_free)(data);
    }

    static LkFfmOptions DefaultOptions()
    {
        var size = (nuint)sizeof(LkFfmOptions);
        LkFfmOptions options;
        Check(Call(lk_ffm_options_init)(&options, size) == Ok);
        Check(options.StructSize == size && options is { Seed: 1, MemoryLimit: 8UL << 30 });
        Check(options is { LatentDim: 20, Epochs: 5, LearningRate: 0.1f });
        Check(options is { LambdaLinear: 0.0001f, LambdaLatent: 0.0001f });
        Check(options is { Normalize: 1, Shuffle: 1, Workers: 0, Patience: 1 });
        Check(options is { BufferSize: 256 << 20, ValidationFraction: 0, MinCount: 1 });
        Check(options is { Objective: FfmObjective.Classification, Metric: FfmMetric.Loss });
        return options;
    }

    static void FitAndPredict()
    {
        LkFfmOptions options = DefaultOptions() with { Epochs = 500 };
        Check(Call(lk_ffm_new)(&options, out var model) == Ok);
        LkFfmExamples examples = XorExamples();
        float* probabilities = Blank<float>(ExampleCount + 1);

        Check(Call(lk_ffm_predict)(model, examples, probabilities) == InvalidArgument);
        CheckRefused(InvalidArgument, "`model`");
        Check(IsBlank(probabilities, ExampleCount));

        Check(Call(lk_ffm_fit)(model, examples, null, null, null) == Ok);
        Check(Call(lk_ffm_field_count)(model) == 2 && Call(lk_ffm_feature_count)(model) == 4);
        Check(Call(lk_ffm_epoch_count)(model) == 500);
        examples.Count++;
        Check(Call(lk_ffm_predict)(model, examples, probabilities) == Ok);
        for (int i = 0; i < ExampleCount; i++)
        {
            Check(Math.Abs(probabilities[i] - examples.Labels[i]) < 0.1f);
        }
        // Half of the labels are 1, and the intercept stays near their odds.
        Check(probabilities[ExampleCount] is > 0.45f and < 0.55f);

        Check(Call(lk_ffm_fit_file)(model, "xor.ffm", null, null, null) == Ok);
        CheckPredicts(model, probabilities);
        RoundTrip(model, probabilities);
        Cancelling(model);
        CheckPredicts(model, probabilities);
        Call(lk_ffm_free)(model);
    }

    static void CheckPredicts(LkFfm* model, float* want)
    {
        float* got = Blank<float>(ExampleCount);
        Check(Call(lk_ffm_predict)(model, XorExamples(), got) == Ok);
        Check(Same(got, want, ExampleCount));
    }

    static void RoundTrip(LkFfm* model, float* probabilities)
    {
        string path = Path.Combine(Path.GetTempPath(), "xor.safetensors");
        Check(Call(lk_ffm_save)(model, path) == Ok);
        Check(Call(lk_ffm_load)(path, out LkFfm* loaded) == Ok);
        CheckPredicts(loaded, probabilities);
        var size = (nuint)sizeof(LkFfmOptions);
        LkFfmOptions options;
        Check(Call(lk_ffm_get_options)(loaded, &options, size) == Ok);
        Check(options is { Epochs: 500, LatentDim: 20 });
        Call(lk_ffm_free)(loaded);
    }

    /// <summary>The model learns from arrays what its checkpoint learns from the file.</summary>
    static void ContinueRegression()
    {
        const FfmObjective Regression = FfmObjective.Regression;
        var read = Call(lk_ffm_data_read_for)("prices.ffm", Regression, out var data, out var all);
        Check(read == Ok);
        Check(new Span<float>(all.Labels, (int)all.Count) is [1e6f, 3e6f, 3e6f, -1e6f]);
        LkFfmOptions options = DefaultOptions() with { Objective = Regression };
        Check(Call(lk_ffm_new)(null, out var model) == Ok);
        Check(Call(lk_ffm_set_options)(model, &options) == Ok);
        Check(Call(lk_ffm_partial_fit)(model, all with { Count = 2 }, null, 2, null, null) == Ok);
        string path = Path.Combine(Path.GetTempPath(), "prices");
        Check(Call(lk_ffm_save_checkpoint)(model, path) == Ok);
        Check(Call(lk_ffm_load)(path, out LkFfm* loaded) == Ok);

        Check(Call(lk_ffm_partial_fit)(model, all, null, 500, null, null) == Ok);
        Check(Call(lk_ffm_partial_fit_file)(loaded, "prices.ffm", null, 500, null, null) == Ok);
        LkFfmScores scores;
        Check(Call(lk_ffm_predict_file)(loaded, "prices.ffm", path, &scores, null, null) == Ok);
        Check(scores is { Rmse: > 0 and < 2e4, Auc: double.NaN });
        CheckPredicts(model, Place<float>([.. File.ReadLines(path).Select(float.Parse)]));
        Call(lk_ffm_free)(loaded);
        Call(lk_ffm_free)(model);
        Call(lk_ffm_data_free)(data);
    }

    [UnmanagedCallersOnly]
    static int CancelAfterAnEpoch(void* last, LkFfmProgress* progress)
    {
        *(LkFfmProgress*)last = *progress;
        return progress->EpochDone;
    }

    static void Cancelling(LkFfm* model)
    {
        LkFfmExamples examples = XorExamples() with { Weights = Place<float>(1, 2, 3, 4) };
        LkFfmProgress last;
        var status = Call(lk_ffm_fit)(model, examples, &examples, &CancelAfterAnEpoch, &last);
        Check(status == Cancelled);
        CheckRefused(Cancelled, "lk_ffm_fit");
        Check(last is { ExamplesDone: ExampleCount, ExamplesTotal: 500 * ExampleCount });
        Check(last is { Epoch: 0, EpochDone: 1, Seconds: > 0, Loss: > 0, ValidationLoss: > 0 });
        Check(last is { ValidationAuc: >= 0 and <= 1, ValidationRmse: > 0.4 and < 0.6 });
    }
}
