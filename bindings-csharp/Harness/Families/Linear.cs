namespace Lanekit.Harness.Families;

/// <summary>linear.h.</summary>
static unsafe class Linear
{
    const float NaN = float.NaN;

    enum Layout { OutputsByInputs, InputsByOutputs }

    enum Storage { Float32, BFloat16 }

    enum Activation { Identity = 0, Prelu = 4, Sigmoid = 11, Tanh, Softplus }

    [StructLayout(LayoutKind.Sequential)]
    struct Options
    {
        public nuint StructSize;
        public Layout Layout;
        public Storage Storage;
        public Activation Activation;
        public uint Reserved;
        public float* Params;
    }

    [DllImport(Dll)] static extern Status lk_linear_options_init(out Options options, nuint size);
    [DllImport(Dll)] static extern nuint lk_linear_inputs(nint layer);
    [DllImport(Dll)] static extern nuint lk_linear_outputs(nint layer);
    [DllImport(Dll)] static extern nuint lk_linear_bytes(nint layer);
    [DllImport(Dll)] static extern void lk_linear_free(nint layer);

    [DllImport(Dll)]
    static extern Status lk_linear_new(
        nuint inputs, nuint outputs, float* weights, float* bias, in Options options,
        out nint layer);

    [DllImport(Dll)]
    static extern Status lk_linear_forward(
        nint layer, nuint rows, float* x, nuint xStride, float* residual, nuint residualStride,
        float* y, nuint yStride);

    public static void Test()
    {
        FusedSteps(Layout.OutputsByInputs, Place<float>(1, 0, -1, 0, 2, 1));
        FusedSteps(Layout.InputsByOutputs, Place<float>(1, 0, 0, 2, -1, 1));
        StoredAs(Storage.Float32, 257 * 259);
        StoredAs(Storage.BFloat16, 257 * 260);
        HeldBytes(Storage.Float32, sizeof(float));
        HeldBytes(Storage.BFloat16, sizeof(ushort));
        UsualParameters(Activation.Sigmoid, x => 1 / (1 + Math.Exp(-x)));
        UsualParameters(Activation.Tanh, Math.Tanh);
        UsualParameters(Activation.Softplus, x => Math.Log(1 + Math.Exp(x)));
        SharedByThreads();
        Refusal();
    }

    static Options DefaultOptions()
    {
        var size = (nuint)sizeof(Options);
        Check(Call(lk_linear_options_init)(out Options options, size) == Status.Ok);
        Check(options.StructSize == size && options.Params == null);
        Check(options is { Layout: Layout.OutputsByInputs, Storage: Storage.Float32 });
        Check(options is { Activation: Activation.Identity, Reserved: 0 });
        return options;
    }

    static nint NewLayer(nuint inputs, nuint outputs, float* weights, float* bias, Options options)
    {
        Status made = Call(lk_linear_new)(inputs, outputs, weights, bias, options, out nint layer);
        Check(made == Status.Ok);
        Check(Call(lk_linear_inputs)(layer) == inputs && Call(lk_linear_outputs)(layer) == outputs);
        return layer;
    }

    static float* DenseForward(nint layer, nuint rows, float* x)
    {
        float* y = Blank<float>((int)(rows * Call(lk_linear_outputs)(layer)));
        Check(Call(lk_linear_forward)(layer, rows, x, 0, null, 0, y, 0) == Status.Ok);
        return y;
    }

    /// <summary>
    /// Three inputs and two outputs. Without the residual, the rows are (-1, 6) and (7, -2).
    /// </summary>
    static void FusedSteps(Layout layout, float* weights)
    {
        float* bias = Place<float>(1, -2), slopes = Place(0.5f, 0.25f);
        Options options = DefaultOptions() with
        {
            Layout = layout,
            Activation = Activation.Prelu,
            Params = slopes,
        };
        nint layer = NewLayer(3, 2, weights, bias, options);
        // The layer has its own copies.
        *weights = *bias = *slopes = NaN;

        float* x = Place(1, 2, 4, NaN, 4, -2, -2), residual = Place(10, 20, NaN, NaN, NaN, 30, 40);
        float* y = Blank<float>(5);
        Check(Call(lk_linear_forward)(layer, 2, x, 4, residual, 5, y, 3) == Status.Ok);
        Check(Holds(y, 9, 26) && IsBlank(y + 2, 1) && Holds(y + 3, 37, 38));
        Check(Call(lk_linear_forward)(layer, 2, x, 4, y, 3, y, 3) == Status.Ok);
        Check(Holds(y, 8, 32) && IsBlank(y + 2, 1) && Holds(y + 3, 44, 36));
        Call(lk_linear_free)(layer);
    }

    /// <summary>257 times 259. Only the weight is rounded to bfloat16, where it is 260.</summary>
    static void StoredAs(Storage storage, float product)
    {
        nint layer = NewLayer(1, 1, Place(259f), null, DefaultOptions() with { Storage = storage });
        Check(*DenseForward(layer, 1, Place(257f)) == product);
        Call(lk_linear_free)(layer);
    }

    static void HeldBytes(Storage storage, int weightSize)
    {
        const int Side = 384, Count = Side * Side;
        Options options = DefaultOptions() with { Storage = storage };
        nint layer = NewLayer(Side, Side, Blank<float>(Count), null, options);
        double bytes = Call(lk_linear_bytes)(layer);
        Check(bytes >= Count * weightSize && bytes <= 1.1 * Count * weightSize);
        Call(lk_linear_free)(layer);
    }

    static void UsualParameters(Activation activation, Func<double, double> formula)
    {
        Options options = DefaultOptions() with { Activation = activation };
        nint layer = NewLayer(1, 1, Place(1f), null, options);
        float* x = Place(-4, -0.75f, 1.5f, 7), y = DenseForward(layer, 4, x);
        for (int i = 0; i < 4; i++)
        {
            double want = formula(x[i]);
            Check(Math.Abs(y[i] - want) <= 2e-6 + 4e-6 * Math.Abs(want));
        }
        Call(lk_linear_free)(layer);
    }

    /// <summary>Values whose sums depend on the order of their terms.</summary>
    static float* Wave(int count, float step) =>
        Place<float>([.. Enumerable.Range(1, count).Select(i => MathF.Sin(step * i))]);

    /// <summary>Rows that .NET's threads compute one by one have the bits of a batch.</summary>
    static void SharedByThreads()
    {
        const int M = 64, N = 19, K = 67;
        nint layer = NewLayer(K, N, Wave(N * K, 2), Wave(N, 3), DefaultOptions());
        float* x = Wave(M * K, 1), y = Blank<float>(M * N);
        var forward = Call(lk_linear_forward);
        var statuses = ParallelEnumerable.Range(0, M).WithDegreeOfParallelism(4)
            .Select(row => forward(layer, 1, x + row * K, 0, null, 0, y + row * N, 0));
        Check(statuses.All(status => status == Status.Ok));
        Check(Holds(y, new ReadOnlySpan<float>(DenseForward(layer, M, x), M * N)));
        Call(lk_linear_free)(layer);
    }

    static void Refusal()
    {
        float* ones = Place<float>(1, 1, 1, 1), y = Blank<float>(2);
        Options options = DefaultOptions() with { Activation = Activation.Prelu };
        Check(Call(lk_linear_new)(2, 1, ones, null, options, out _) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "params`");

        nint layer = NewLayer(2, 1, ones, null, DefaultOptions());
        Check(Call(lk_linear_forward)(layer, 2, ones, 1, null, 0, y, 0) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`x_stride`");
        Check(IsBlank(y, 2));
        Call(lk_linear_free)(layer);

        Check(Call(lk_linear_inputs)(0) == 0);
        CheckRefused(Status.InvalidArgument, "`layer`");
        Call(lk_linear_free)(0);
        CheckAccepted("freeing NULL");
    }
}
