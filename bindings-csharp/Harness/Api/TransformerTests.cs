using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

/// <summary>Attention, and the steps that work row by row.</summary>
static class TransformerTests
{
    const int Heads = 2, Queries = 3, Keys = 5, Size = 4;

    static readonly float[] Q = Noise(Heads * Queries * Size, 1);

    /// <summary>A row for each token, with its key and then its value.</summary>
    static readonly Half[] Cache = [.. Noise(Keys * 2 * Size, 2).Select(x => (Half)x)];

    static ReadOnlyTensorView<float> QView => new(Q, [Heads, Queries, Size]);

    static ReadOnlyTensorView<Half> K => new(Cache, [1, Keys, Size], [0, 2 * Size, 1]);

    static ReadOnlyTensorView<Half> V =>
        new TensorView<Half>(Cache, [1, Keys, Size], [0, 2 * Size, 1], Size).AsReadOnly();

    public static void Test()
    {
        Attend();
        Normalise();
        Turn();
        Gate();
    }

    /// <summary><paramref name="added"/> has the mask of each position and key.</summary>
    static IEnumerable<double> Model(double scale, Func<int, int, double> added) =>
        from row in Enumerable.Range(0, Heads * Queries)
        let weights = Enumerable.Range(0, Keys).Select(key => Math.Exp(
            added(row % Queries, key) + scale * Enumerable.Range(0, Size)
                .Sum(i => Q[row * Size + i] * (double)Cache[2 * key * Size + i])))
        from i in Enumerable.Range(Size, Size)
        select weights.Select((it, key) => it * (double)Cache[2 * key * Size + i]).Sum()
            / weights.Sum();

    static void Attend()
    {
        float[] y = new float[Q.Length];
        TensorView<float> Y() => new(y, [Heads, Queries, Size]);
        CheckAllocatesNothing(() => Attention.Compute(QView, K, V, Y()));
        CheckClose(y, Model(0.5, (_, _) => 0), 1e-6);
        Attention.Compute(QView, K, V, Y(), causal: true, scale: 2);
        CheckClose(y, Model(2, (at, key) => Math.Log(key <= at + Keys - Queries ? 1 : 0)), 1e-6);

        bool[] seen = [true, false, true, true, false];
        Attention.Compute(QView, K, V, new ReadOnlyTensorView<bool>(seen, [Keys]), Y());
        CheckClose(y, Model(0.5, (_, key) => Math.Log(seen[key] ? 1 : 0)), 1e-6);
        float[] bias = Noise(Queries * Keys, 3);
        Q.CopyTo(y, 0);
        Attention.Compute(Y(), K, V, new ReadOnlyTensorView<float>(bias, [Queries, Keys]), Y());
        CheckClose(y, Model(0.5, (at, key) => bias[at * Keys + key]), 1e-6);

        CheckOutOfRange("scale", () => Attention.Compute(QView, K, V, Y(), scale: 0));
        CheckThrows(InvalidArgument, () => Attention.Compute(QView, K, V, K, Y()), "`mask->shape`");
        CheckThrows(InvalidArgument, () => Attention.Compute(QView, K, default, Y()), "`v->data`");
    }

    static void Normalise()
    {
        float[] x = [1, -5, 5, 1], y = new float[4];
        CheckAllocatesNothing(() => RmsNorm.Compute(x, [8, 4], 3, y));
        Check(y is [2, -5, 10, 1]);

        TensorView<float> columns = new(y, [2, 2], [1, 2]);
        RmsNorm.Compute(new(x, [2, 2]), 3, columns);
        Check(y is [0.25f, 1.25f, -1.25f, 0.25f]);
        RmsNorm.Compute(new(x, [2, 2]), new ReadOnlyTensorView<Half>([(Half)8], []), 3, columns);
        Check(y is [2, 10, -10, 2]);

        CheckRejects("x", () => RmsNorm.Compute(x, [1, 1, 1], 0, y), "a multiple of 3");
        CheckRejects("weight", () => RmsNorm.Compute(x, [], 0, y));
        CheckRejects("destination", () => RmsNorm.Compute(x, [1], 0, y.AsSpan(1)));
        CheckThrows(InvalidArgument, () => RmsNorm.Compute(x, [1], -1, y), "`epsilon`");
    }

    static void Turn()
    {
        float[] cosines = new float[2], sines = new float[2], x = [1, 2, 3, 4];
        TensorView<float> Table(float[] values) => new(values, [1, 2]);
        Rotary.FillTables(100, 3, Table(cosines), Table(sines));
        CheckClose([.. cosines, .. sines], [Math.Cos(3), Math.Cos(0.3), Math.Sin(3), Math.Sin(0.3)],
            1e-7);
        CheckThrows(InvalidArgument, () => Rotary.FillTables(0, 0, Table(cosines), Table(sines)));

        // The first pair makes a quarter turn, and the second a half turn.
        TensorView<float> cos = Table([0, -1]), sin = Table([1, 0]), row = new(x, [1, 4]);
        var cache = new Half[4];
        Rotary.Compute(row.AsReadOnly(), cos, sin, new TensorView<Half>(cache, [1, 4]));
        Check(cache.Select(it => (float)it).SequenceEqual([-3, -2, 1, -4]));
        Rotary.Compute(row, cos, sin, row, RotaryLayout.Interleaved);
        Check(x is [-2, 1, -3, -4]);
    }

    static void Gate()
    {
        float[] gate = Noise(19, 4), up = Noise(19, 5), y = new float[19];
        CheckAllocatesNothing(() => GatedActivation.Compute(gate, up, y));
        CheckClose(y, gate.Zip(up, (x, factor) => x / (1 + Math.Exp(-x)) * factor), 4e-6);

        BFloat16[] both = [(BFloat16)3, (BFloat16)(-4), (BFloat16)5, (BFloat16)7];
        TensorView<BFloat16> first = new(both, [2], [1]), second = new(both, [2], [1], 2);
        GatedActivation.Compute(first, second, first, Activation.LeakyRelu, [0.5f]);
        Check(both.Select(it => (float)it).SequenceEqual([15, -14, 5, 7]));

        CheckRejects("up", () => GatedActivation.Compute(gate, up.AsSpan(1), y));
        CheckRejects("parameters", () => GatedActivation.Compute(y, y, y, Activation.Clamp, [1]));
        CheckOutOfRange("activation", () => GatedActivation.Compute(y, y, y, (Activation)14));
        CheckThrows(InvalidArgument, () => GatedActivation.Compute(y, y, y, Activation.Prelu, y));
    }
}
