namespace Lanekit.Harness.Families;

/// <summary>linear.h.</summary>
static unsafe class Linear
{
    const float NaN = float.NaN;

    public static void Test()
    {
        FusedSteps(WeightLayout.OutputsByInputs, Place<float>(1, 0, -1, 0, 2, 1));
        FusedSteps(WeightLayout.InputsByOutputs, Place<float>(1, 0, 0, 2, -1, 1));
        StoredAs(WeightStorage.F32, 257 * 259);
        StoredAs(WeightStorage.BF16, 257 * 260);
        StoredAs(WeightStorage.F16, 257 * 259);
        Blocks(WeightStorage.Q8_0, 34, 254, 127);
        Blocks(WeightStorage.Q4_0, 18, -16, 0x80);
        HeldBytes(WeightStorage.F32, sizeof(float));
        HeldBytes(WeightStorage.BF16, sizeof(ushort));
        UsualParameters(Activation.Sigmoid, x => 1 / (1 + Math.Exp(-x)));
        UsualParameters(Activation.Tanh, Math.Tanh);
        UsualParameters(Activation.Softplus, x => Math.Log(1 + Math.Exp(x)));
        SharedByThreads();
        Refusal();
    }

    static LkLinearOptions DefaultOptions()
    {
        var size = (nuint)sizeof(LkLinearOptions);
        LkLinearOptions options;
        Check(Call(lk_linear_options_init)(&options, size) == Ok);
        Check(options.StructSize == size && options.Params == null);
        Check(options is { Layout: WeightLayout.OutputsByInputs, Storage: WeightStorage.F32 });
        Check(options is { Activation: Activation.Identity, Reserved: 0 });
        return options;
    }

    static LkLinear* NewLayer(
        nuint inputs, nuint outputs, float* weights, float* bias, LkLinearOptions options)
    {
        var made = Call(lk_linear_new)(inputs, outputs, weights, bias, &options, out var layer);
        Check(made == Ok);
        Check(Call(lk_linear_inputs)(layer) == inputs && Call(lk_linear_outputs)(layer) == outputs);
        return layer;
    }

    static float* DenseForward(LkLinear* layer, nuint rows, float* x)
    {
        float* y = Blank<float>((int)(rows * Call(lk_linear_outputs)(layer)));
        Check(Call(lk_linear_forward)(layer, rows, x, 0, null, 0, y, 0) == Ok);
        return y;
    }

    /// <summary>
    /// Three inputs and two outputs. Without the residual, the rows are (-1, 6) and (7, -2).
    /// </summary>
    static void FusedSteps(WeightLayout layout, float* weights)
    {
        float* bias = Place<float>(1, -2), slopes = Place(0.5f, 0.25f);
        LkLinearOptions options = DefaultOptions() with
        {
            Layout = layout,
            Activation = Activation.Prelu,
            Params = slopes,
        };
        LkLinear* layer = NewLayer(3, 2, weights, bias, options);
        // The layer has its own copies.
        *weights = *bias = *slopes = NaN;

        float* x = Place(1, 2, 4, NaN, 4, -2, -2), residual = Place(10, 20, NaN, NaN, NaN, 30, 40);
        float* y = Blank<float>(5);
        Check(Call(lk_linear_forward)(layer, 2, x, 4, residual, 5, y, 3) == Ok);
        Check(Holds(y, 9, 26) && IsBlank(y + 2, 1) && Holds(y + 3, 37, 38));
        Check(Call(lk_linear_forward)(layer, 2, x, 4, y, 3, y, 3) == Ok);
        Check(Holds(y, 8, 32) && IsBlank(y + 2, 1) && Holds(y + 3, 44, 36));
        Call(lk_linear_free)(layer);
    }

    /// <summary>257 times 259. Only the weight is rounded to bfloat16, where it is 260.</summary>
    static void StoredAs(WeightStorage storage, float product)
    {
        LkLinearOptions options = DefaultOptions() with { Storage = storage };
        LkLinear* layer = NewLayer(1, 1, Place(259f), null, options);
        Check(*DenseForward(layer, 1, Place(257f)) == product);
        Call(lk_linear_free)(layer);
    }

    /// <summary>One weight that makes the scale 2, and the byte that has its code.</summary>
    static void Blocks(WeightStorage storage, int length, float weight, byte code)
    {
        LkLinearOptions options = DefaultOptions() with { Storage = storage };
        LkLinear* layer = NewLayer(1, 1, Place(weight), null, options);
        byte* blocks = Blank<byte>(length);
        var size = (nuint)length;
        Check(Call(lk_linear_blocks_size)(layer) == size);
        Check(Call(lk_linear_to_blocks)(layer, blocks, size) == Ok);
        Check(Holds<byte>(blocks, 0, 0x40, code));
        Call(lk_linear_free)(layer);

        float* bias = Place(1f);
        Check(Call(lk_linear_from_blocks)(1, 1, blocks, size, bias, &options, out layer) == Ok);
        Check(*DenseForward(layer, 1, Place(127f)) == 127 * weight + 1);
        Call(lk_linear_free)(layer);
    }

    static void HeldBytes(WeightStorage storage, int weightSize)
    {
        const int Side = 384, Count = Side * Side;
        LkLinearOptions options = DefaultOptions() with { Storage = storage };
        LkLinear* layer = NewLayer(Side, Side, Blank<float>(Count), null, options);
        double bytes = Call(lk_linear_bytes)(layer);
        Check(bytes >= Count * weightSize && bytes <= 1.1 * Count * weightSize);
        Call(lk_linear_free)(layer);
    }

    static void UsualParameters(Activation activation, Func<double, double> formula)
    {
        LkLinearOptions options = DefaultOptions() with { Activation = activation };
        LkLinear* layer = NewLayer(1, 1, Place(1f), null, options);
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
        LkLinear* layer = NewLayer(K, N, Wave(N * K, 2), Wave(N, 3), DefaultOptions());
        float* x = Wave(M * K, 1), y = Blank<float>(M * N);
        var forward = Call(lk_linear_forward);
        var statuses = ParallelEnumerable.Range(0, M).WithDegreeOfParallelism(4)
            .Select(row => forward(layer, 1, x + row * K, 0, null, 0, y + row * N, 0));
        Check(statuses.All(status => status == Ok));
        Check(Holds(y, new ReadOnlySpan<float>(DenseForward(layer, M, x), M * N)));
        Call(lk_linear_free)(layer);
    }

    static void Refusal()
    {
        float* ones = Place<float>(1, 1, 1, 1), y = Blank<float>(2);
        LkLinearOptions options = DefaultOptions() with { Activation = Activation.Prelu };
        Check(Call(lk_linear_new)(2, 1, ones, null, &options, out _) == InvalidArgument);
        CheckRefused(InvalidArgument, "params`");

        LkLinear* layer = NewLayer(2, 1, ones, null, DefaultOptions());
        Check(Call(lk_linear_forward)(layer, 2, ones, 1, null, 0, y, 0) == InvalidArgument);
        CheckRefused(InvalidArgument, "`x_stride`");
        Check(IsBlank(y, 2));
        Call(lk_linear_free)(layer);

        Check(Call(lk_linear_inputs)(null) == 0);
        CheckRefused(InvalidArgument, "`layer`");
        Call(lk_linear_free)(null);
        CheckAccepted("freeing NULL");
    }
}
