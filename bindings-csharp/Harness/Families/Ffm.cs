namespace Lanekit.Harness.Families;

/// <summary>
/// ffm.h. The labels of xor.ffm are the XOR of its two fields, which only the pair terms can fit.
/// </summary>
static unsafe class Ffm
{
    const int ExampleCount = 4, EntryCount = 8;

    [StructLayout(LayoutKind.Sequential)]
    struct Options
    {
        public nuint StructSize;
        public ulong Seed, MemoryLimit;
        public uint LatentDim, Epochs;
        public float LearningRate, LambdaLinear, LambdaLatent;
        public ushort Normalize, Shuffle;
    }

    [StructLayout(LayoutKind.Sequential)]
    struct Examples
    {
        public nuint Count;
        public nuint* Offsets;
        public uint* Fields, Features;
        public float* Values, Labels;
    }

    [DllImport(Dll)] static extern Status lk_ffm_options_init(out Options options, nuint size);
    [DllImport(Dll)] static extern Status lk_ffm_new(in Options options, out nint model);
    [DllImport(Dll)] static extern void lk_ffm_free(nint model);
    [DllImport(Dll)] static extern Status lk_ffm_fit(nint model, in Examples examples);
    [DllImport(Dll)] static extern void lk_ffm_data_free(nint data);

    [DllImport(Dll)]
    static extern Status lk_ffm_predict(nint model, in Examples examples, float* probabilities);

    [DllImport(Dll)]
    static extern Status lk_ffm_data_read(
        [MarshalAs(UnmanagedType.LPUTF8Str)] string path, out nint data, out Examples examples);

    public static void Test()
    {
        ReadFile();
        FitAndPredict();
    }

    /// <summary>The content of xor.ffm, and an example with a feature that it lacks.</summary>
    static Examples XorExamples() => new()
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
        Examples want = XorExamples();
        Check(Call(lk_ffm_data_read)("xor.ffm", out nint data, out Examples got) == Status.Ok);
        Check(got.Count == ExampleCount);
        Check(Same(got.Offsets, want.Offsets, ExampleCount + 1));
        Check(Same(got.Fields, want.Fields, EntryCount));
        Check(Same(got.Features, want.Features, EntryCount));
        Check(Same(got.Values, want.Values, EntryCount));
        Check(Same(got.Labels, want.Labels, ExampleCount));
        Call(lk_ffm_data_free)(data);
    }

    static Options DefaultOptions()
    {
        var size = (nuint)sizeof(Options);
        Check(Call(lk_ffm_options_init)(out Options options, size) == Status.Ok);
        Check(options.StructSize == size && options is { Seed: 1, MemoryLimit: 8UL << 30 });
        Check(options is { LatentDim: 20, Epochs: 5, LearningRate: 0.1f });
        Check(options is { LambdaLinear: 0.0001f, LambdaLatent: 0.0001f });
        Check(options is { Normalize: 1, Shuffle: 1 });
        return options;
    }

    static void FitAndPredict()
    {
        Options options = DefaultOptions() with { Epochs = 500 };
        Check(Call(lk_ffm_new)(options, out nint model) == Status.Ok);
        Examples examples = XorExamples();
        float* probabilities = Blank<float>(ExampleCount + 1);

        Check(Call(lk_ffm_predict)(model, examples, probabilities) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`model`");
        Check(IsBlank(probabilities, ExampleCount));

        Check(Call(lk_ffm_fit)(model, examples) == Status.Ok);
        examples.Count++;
        Check(Call(lk_ffm_predict)(model, examples, probabilities) == Status.Ok);
        for (int i = 0; i < ExampleCount; i++)
        {
            Check(Math.Abs(probabilities[i] - examples.Labels[i]) < 0.1f);
        }
        Check(probabilities[ExampleCount] == 0.5f);
        Call(lk_ffm_free)(model);
    }
}
