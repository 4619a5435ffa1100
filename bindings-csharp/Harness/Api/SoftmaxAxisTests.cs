namespace Lanekit.Harness.Api;

/// <summary>Softmax, log-softmax and their gradients, in each form and type.</summary>
static class SoftmaxAxisTests
{
    const int Rows = 5, Columns = 7, Count = Rows * Columns;

    static readonly int[] Shape = [Rows, Columns];

    /// <summary>The same elements as <see cref="Shape"/> has, with its two axes swapped.</summary>
    static readonly int[] Transposed = [Columns, Rows], Strides = [1, Columns];

    public static void Test()
    {
        Floats(Precision.F32);
        Floats(Precision.F64);
        Floats(Precision.F16);
        Floats(Precision.BF16);
        Promotions();
        Refusals();
    }

    /// <summary>For each element, the sum of a term over its row, or its column, or all.</summary>
    static double[] Sums(int? axis, Func<int, double> term) =>
    [
        .. from i in Enumerable.Range(0, Count)
        select Enumerable.Range(0, Count).Where(k =>
            axis is null || (axis == 0 ? k % Columns == i % Columns : k / Columns == i / Columns))
            .Sum(term)
    ];

    static void Floats<T>(Precision<T> type) where T : unmanaged
    {
        T[] x = type.Noise(Count, 1), dy = type.Noise(Count, 2), got = new T[Count];
        double[] v = type.Exact(x), g = type.Exact(dy);

        Expect(Plain(null), () => Softmax.Compute(x, got));
        Expect(Plain(1), () => Softmax.Compute(x, Shape, -1, got));
        Expect(Plain(0), () => Softmax.Compute(Input(x), 1, View(got)));
        Expect(Plain(1), () => Softmax.Compute(View(x), 0, View(got)));
        Expect(Log(null), () => LogSoftmax.Compute(x, got));
        Expect(Log(1), () => LogSoftmax.Compute(x, Shape, -1, got));
        Expect(Log(0), () => LogSoftmax.Compute(Input(x), 1, View(got)));
        Expect(Log(1), () => LogSoftmax.Compute(View(x), 0, View(got)));

        // The gradients take any y, so x serves as one.
        Expect(PlainGradient(null), () => Softmax.Backward(x, dy, got));
        Expect(PlainGradient(1), () => Softmax.Backward(x, dy, Shape, 1, got));
        Expect(PlainGradient(0), () => Softmax.Backward(View(x), Input(dy), 1, View(got)));
        Expect(LogGradient(null), () => LogSoftmax.Backward(x, dy, got));
        Expect(LogGradient(1), () => LogSoftmax.Backward(x, dy, Shape, 1, got));
        Expect(LogGradient(0), () => LogSoftmax.Backward(View(x), Input(dy), 1, View(got)));

        Softmax.Backward(x, dy, dy);
        type.CheckClose(dy, PlainGradient(null));

        IEnumerable<double> Plain(int? axis) =>
            Sums(axis, k => Math.Exp(v[k])).Select((sum, i) => Math.Exp(v[i]) / sum);
        IEnumerable<double> Log(int? axis) => Plain(axis).Select(y => Math.Log(y));
        IEnumerable<double> PlainGradient(int? axis) =>
            Sums(axis, k => v[k] * g[k]).Select((sum, i) => v[i] * (g[i] - sum));
        IEnumerable<double> LogGradient(int? axis) =>
            Sums(axis, k => g[k]).Select((sum, i) => g[i] - Math.Exp(v[i]) * sum);

        void Expect(IEnumerable<double> want, Action call)
        {
            Array.Fill(got, type.Round(double.NaN));
            CheckAllocatesNothing(call);
            type.CheckClose(got, want);
        }
    }

    static TensorView<T> View<T>(T[] data) where T : unmanaged => new(data, Transposed, Strides);

    static ReadOnlyTensorView<T> Input<T>(T[] data) where T : unmanaged =>
        new(data, Transposed, Strides);

    static void Promotions()
    {
        // A signed pair straddles 0 and an unsigned one the sign bit, so a wrong sign shows.
        Pair<sbyte, Half>(-1, 0, Precision.F16);
        Pair<byte, Half>(127, 128, Precision.F16);
        Pair<short, Half>(-1, 0, Precision.F16);
        Pair<ushort, float>(32767, 32768, Precision.F32);
        Pair(-1, 0, Precision.F32);
        Pair<uint, float>(int.MaxValue, 1u << 31, Precision.F32);
        Pair(-1L, 0L, Precision.F64);
        Pair<ulong, double>(long.MaxValue, 1ul << 63, Precision.F64);
        Pair<nint, double>(-1, 0, Precision.F64);
        Pair((nuint)nint.MaxValue, (nuint)nint.MaxValue + 1, Precision.F64);
        Pair(false, true, Precision.F16);
        Pair((Half)2, (Half)3, Precision.F32);
        Pair((BFloat16)2, (BFloat16)3, Precision.F32);
    }

    /// <summary>A row of two, of which the second is greater by 1.</summary>
    static void Pair<TIn, TOut>(TIn low, TIn high, Precision<TOut> type)
        where TIn : unmanaged where TOut : unmanaged
    {
        TIn[] x = [low, high];
        TOut[] got = new TOut[2];
        double[] want = [1 / (1 + Math.E), Math.E / (1 + Math.E)];
        CheckAllocatesNothing(() => Softmax.Compute(x, got));
        type.CheckClose(got, want);
        LogSoftmax.Compute(x, got);
        type.CheckClose(got, want.Select(y => Math.Log(y)));
    }

    static void Refusals()
    {
        double[] two = [1, 2], three = [1, 2, 3];
        CheckRejects("destination", () => LogSoftmax.Compute(two, three), "has 3", "have 2");
        CheckRejects("y", () => Softmax.Backward(two, two, [3], 0, two), "has 2", "have 3");
        CheckRejects("gradient", () => Softmax.Backward(two, three, two), "has 3");
        CheckRejects("destination", () => LogSoftmax.Backward(two, two, three), "has 3");
        CheckThrows(InvalidArgument, () => Softmax.Backward(two, two, [2], 1, two), "`axis` is 1");
        CheckThrows(InvalidArgument, () => Softmax.Compute(
            new TensorView<double>(two, [2]), 0, new TensorView<double>(three, [3])), "shape");
        CheckThrows(Unsupported, () => Softmax.Compute(new int[2], two), "dtype");
        CheckThrows<NotSupportedException>(() => Softmax.Compute(new char[2], two), "System.Char");
        Check(two is [1, 2] && three is [1, 2, 3]);
    }
}
