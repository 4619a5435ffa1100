using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class LinearLayerTests
{
    const int Rows = 5, Inputs = 23, Outputs = 19;

    static readonly float[] Weights = Noise(Inputs * Outputs, 1), Bias = Noise(Outputs, 2);
    static readonly float[] X = Noise(Rows * Inputs, 3);

    public static void Test()
    {
        Layouts();
        Activations();
        Residuals();
        Strides();
        Storage();
        Blocks();
        BadArguments();
    }

    /// <summary>x W + bias, with the weight of input k and output j at the given strides.</summary>
    static IEnumerable<double> Model(int inputStride = 1, int outputStride = Inputs) =>
        from i in Enumerable.Range(0, Rows)
        from j in Enumerable.Range(0, Outputs)
        select Bias[j] + Enumerable.Range(0, Inputs)
            .Sum(k => (double)X[i * Inputs + k] * Weights[k * inputStride + j * outputStride]);

    static float[] Forward(LinearOptions? options)
    {
        using LinearLayer layer = new(Inputs, Outputs, Weights, Bias, options);
        Check(layer is { Inputs: Inputs, Outputs: Outputs, ByteCount: >= 4 * Inputs * Outputs });
        float[] y = new float[Rows * Outputs];
        layer.Forward([], []);
        CheckAllocatesNothing(() => layer.Forward(X, y));
        return y;
    }

    static void Layouts()
    {
        CheckClose(Forward(null), Model(), 1e-5);
        LinearOptions transposed = new() { Layout = WeightLayout.InputsByOutputs };
        CheckClose(Forward(transposed), Model(Outputs, 1), 1e-5);
    }

    /// <summary>Each activation takes just as many parameters as its formula has.</summary>
    static void Activations()
    {
        float[] slopes = Noise(Outputs, 4);
        (Activation, float[], Func<double, int, double>)[] cases =
        [
            (Activation.Relu, [], (x, _) => Math.Max(x, 0)),
            (Activation.LeakyRelu, [0.5f], (x, _) => x > 0 ? x : x / 2),
            (Activation.Clamp, [-1, 2], (x, _) => Math.Clamp(x, -1, 2)),
            (Activation.Prelu, slopes, (x, i) => x > 0 ? x : x * slopes[i % Outputs]),
            (Activation.Elu, [2], (x, _) => x >= 0 ? x : 2 * (Math.Exp(x) - 1)),
            (Activation.HardSwish, [2, 3], (x, _) => Math.Clamp(x + 2, 0, 4) * 3 * x),
            (Activation.Mish, [1], (x, _) => x > 1 ? x : x * Math.Tanh(Math.Log(1 + Math.Exp(x)))),
            (Activation.HardSigmoid, [2, 3], (x, _) => Math.Clamp(2 * x + 3, 0, 1)),
            (Activation.Swish, [2], (x, _) => x / (1 + Math.Exp(-2 * x))),
            (Activation.Sigmoid, [2], (x, _) => 1 / (1 + Math.Exp(-2 * x))),
            (Activation.Tanh, [2], (x, _) => Math.Tanh(2 * x)),
            (Activation.Softplus, [2, 1], (x, _) => x > 1 ? x : Math.Log(1 + Math.Exp(2 * x)) / 2),
        ];
        foreach (var (activation, parameters, formula) in cases)
        {
            LinearOptions options = new()
            {
                Activation = activation, ActivationParameters = parameters,
            };
            CheckClose(Forward(options), Model().Select(formula), 2e-5);
            options = options with { ActivationParameters = new float[parameters.Length + 1] };
            CheckRejects("ActivationParameters", () => Forward(options));
        }
        var clamped = Model().Select(x => Math.Clamp(x, 0, 6));
        CheckClose(Forward(new() { Activation = Activation.Clamp }), clamped, 1e-5);
        LinearOptions withoutSlopes = new() { Activation = Activation.Prelu };
        CheckRejects("ActivationParameters", () => Forward(withoutSlopes));
    }

    static void Residuals()
    {
        using LinearLayer layer = new(Inputs, Outputs, Weights, Bias);
        float[] residual = Noise(Rows * Outputs, 5), y = [.. residual];
        layer.Forward(X, y, y);
        CheckClose(y, Model().Zip(residual, (a, b) => a + b), 1e-5);

        float[] shared = [.. X];
        layer.Forward(shared, shared.AsSpan(3, y.Length));
        CheckClose(shared[3..(3 + y.Length)], Model(), 1e-5);
    }

    static void Strides()
    {
        using LinearLayer layer = new(2, 1, [1, 10]);
        float[] x = [1, 2, float.NaN, 3, 4], residual = [100, 0, 0, 0, 200], y = [7, 7, 7];
        layer.Forward(2, x, 3, residual, 4, y, 2);
        Check(y is [121, 7, 243]);
        layer.Forward(2, x, 3, [], -1, y, 1);
        Check(y is [21, 43, 243]);

        CheckRejects("x", () => layer.Forward(2, x, 4, [], 0, y, 1), "at least 6");
        CheckRejects("y", () => layer.Forward(2, x, 3, [], 0, y, 3), "at least 4");
        CheckRejects("residual", () => layer.Forward(2, x, 3, residual, 5, y, 1));
        CheckRejects("x", () => layer.Forward(65537, x, 65536, [], 0, y, 1));
        CheckOutOfRange("xStride", () => layer.Forward(2, x, 0, [], 0, y, 1));
        CheckOutOfRange("rows", () => layer.Forward(-1, x, 3, [], 0, y, 1));
    }

    /// <summary>In bfloat16, 259 is 260.</summary>
    static void Storage()
    {
        using LinearLayer layer = new(1, 1, [259], options: new() { Storage = WeightStorage.BF16 });
        float[] y = [0];
        layer.Forward([257], y);
        Check(y is [257 * 260]);
    }

    /// <summary>Each storage is near the model, and comes back whole from its blocks.</summary>
    static void Blocks()
    {
        (WeightStorage, int, double)[] cases =
        [
            (WeightStorage.F32, 4 * Inputs, 1e-5),
            (WeightStorage.BF16, 2 * Inputs, Inputs / 512.0),
            (WeightStorage.F16, 2 * Inputs, Inputs / 4096.0),
            (WeightStorage.Q8_0, 34, Inputs / 127.0),
            (WeightStorage.Q4_0, 18, Inputs / 32.0),
        ];
        foreach (var (storage, rowBytes, tolerance) in cases)
        {
            LinearOptions options = new() { Storage = storage };
            using LinearLayer layer = new(Inputs, Outputs, Weights, Bias, options);
            Check(layer.Storage == storage && layer.BlocksLength == Outputs * rowBytes);
            byte[] blocks = new byte[layer.BlocksLength];
            layer.CopyBlocksTo(blocks);

            using var again = LinearLayer.FromBlocks(Inputs, Outputs, blocks, Bias, options);
            float[] y = new float[Rows * Outputs], want = new float[y.Length];
            layer.Forward(X, want);
            again.Forward(X, y);
            Check(y.SequenceEqual(want));
            CheckClose(y, Model(), tolerance);

            CheckRejects("destination", () => layer.CopyBlocksTo(blocks.AsSpan(1)));
            Action tooFew = () => LinearLayer.FromBlocks(Inputs, Outputs + 1, blocks, [], options);
            CheckThrows(InvalidArgument, tooFew, "`blocks`");
        }
        LinearOptions half = new() { Storage = WeightStorage.F16 };
        CheckThrows(InvalidArgument, () => _ = new LinearLayer(1, 1, [1e5f], [], half), "1e5");
    }

    static void BadArguments()
    {
        CheckOutOfRange("inputs", () => _ = new LinearLayer(0, 1, []));
        CheckOutOfRange("outputs", () => _ = new LinearLayer(1, -1, []));
        CheckRejects("weights", () => _ = new LinearLayer(65536, 65536, []), "4294967296");
        CheckRejects("bias", () => _ = new LinearLayer(1, 2, [1, 2], [1]), "has 1", "have 2");
        CheckThrows(InvalidArgument, () => Forward(new() { Layout = (WeightLayout)2 }), "layout");

        using LinearLayer layer = new(2, 1, [1, 1]);
        CheckRejects("x", () => layer.Forward([1, 2, 3], new float[1]), "multiple of 2");
        CheckRejects("y", () => layer.Forward([1, 2], new float[2]));
        CheckRejects("residual", () => layer.Forward([1, 2], [1, 2], new float[1]));
        CheckThrows(InvalidArgument, () => layer.Forward(OddlyPlaced(2), new float[1]), "`x`");
    }
}
