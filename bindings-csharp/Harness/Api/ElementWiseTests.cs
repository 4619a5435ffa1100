using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class ElementWiseTests
{
    const int Length = 37;

    static readonly float[] X = Noise(Length, 1), Y = Noise(Length, 2);

    delegate void Binary(ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination);

    public static void Test()
    {
        CheckBinary(ElementWise.Add, (x, y) => x + y);
        CheckBinary(ElementWise.Subtract, (x, y) => x - y);
        CheckBinary(ElementWise.Multiply, (x, y) => x * y);
        CheckBinary(ElementWise.Divide, (x, y) => x / y);
        CheckBinary((x, y, to) => ElementWise.AddScaled(x, y, 4, to), (x, y) => x + 4 * y);
        CheckFirstOperand((x, _, to) => ElementWise.Add(x, 3, to), (x, _) => x + 3);
        CheckFirstOperand((x, _, to) => ElementWise.Subtract(x, 3, to), (x, _) => x - 3);
        CheckFirstOperand((x, _, to) => ElementWise.Multiply(x, 3, to), (x, _) => x * 3);
        CheckFirstOperand((x, _, to) => ElementWise.Divide(x, 3, to), (x, _) => x / 3);
        Broadcasting();
        new ArithmeticTests<float>(Precision.F32).Test();
        new ArithmeticTests<double>(Precision.F64).Test();
        new ArithmeticTests<Half>(Precision.F16).Test();
        new ArithmeticTests<BFloat16>(Precision.BF16).Test();
        CheckThrows(Unsupported, () => ElementWise.Add(new int[1], 1, new int[1]), "dtype");
    }

    static void CheckFirstOperand(Binary operation, Func<float, float, float> formula)
    {
        float[] want = [.. X.Zip(Y, formula)], got = new float[Length], shifted = [.. X, 0];
        CheckAllocatesNothing(() => operation(X, Y, got));
        Check(got.SequenceEqual(want));
        X.CopyTo(got);
        operation(got, Y, got);
        Check(got.SequenceEqual(want));
        operation([], [], []);

        CheckRejects("destination", () => operation(X, Y, shifted), "has 38", "have 37");
        CheckRejects("destination",
            () => operation(shifted.AsSpan(1), Y, shifted.AsSpan(..^1)), "overlap x");
        Check(shifted.StartsWith(X));
        CheckRejects("x", () => operation(OddlyPlaced(Length), Y, got), "4 bytes");
        CheckRejects("destination", () => operation(X, Y, OddlyPlaced(Length)), "4 bytes");
    }

    static void CheckBinary(Binary operation, Func<float, float, float> formula)
    {
        CheckFirstOperand(operation, formula);
        float[] got = [.. Y], shifted = [.. Y, 0];
        operation(X, got, got);
        Check(got.SequenceEqual(X.Zip(Y, formula)));

        CheckRejects("y", () => operation(X, [1], got), "has 1", "have 37");
        CheckRejects("y", () => operation(X, OddlyPlaced(Length), got), "4 bytes");
        CheckRejects("destination",
            () => operation(X, shifted.AsSpan(..^1), shifted.AsSpan(1)), "overlap y");
    }

    static void Broadcasting()
    {
        CheckBroadcast([2, 3, 4], [4], [2, 3, 4]);
        CheckBroadcast([2, 3, 4], [3, 1], [2, 3, 4]);
        CheckBroadcast([5, 1], [2, 1, 19], [2, 5, 19]);
        CheckBroadcast([], [3, 2], [3, 2]);
        CheckBroadcast([], [], []);
        CheckBroadcast([0, 3], [1, 3], [0, 3]);

        float[] sums = [10, 20];
        ElementWise.Divide([6, 8], [2], [2], [], sums, destinationScale: 0.5f);
        Check(sums is [8, 14]);
        ElementWise.Multiply([6, 8], [2], [2], [], sums, destinationScale: -1);
        Check(sums is [4, 2]);
        CheckThrows<ArgumentException>(
            () => ElementWise.Divide([1, 2], [2], [1, 2, 3], [3], sums), "2 and 3", "axis -1");
        CheckRejects("destination", () => ElementWise.Divide(sums, [2], sums, [2, 1], sums), "4");
        CheckRejects("y", () => ElementWise.Divide(sums, [2], [1], [2], sums));
    }

    static void CheckBroadcast(int[] xShape, int[] yShape, int[] shape)
    {
        float[] x = Noise(Count(xShape), 3), y = Noise(Count(yShape), 4);
        float[] got = [.. Enumerable.Repeat(float.NaN, Count(shape))];
        Expect((a, b) => a / b, () => ElementWise.Divide(x, xShape, y, yShape, got));
        Expect((a, b) => a * b, () => ElementWise.Multiply(x, xShape, y, yShape, got));
        Expect((a, b) => a + b, () => ElementWise.Add(x, xShape, y, yShape, got));
        Expect((a, b) => a - b, () => ElementWise.Subtract(x, xShape, y, yShape, got));

        void Expect(Func<float, float, float> formula, Action call)
        {
            CheckAllocatesNothing(call);
            Check(got.SequenceEqual(
                got.Select((_, i) => formula(x[Source(i, xShape)], y[Source(i, yShape)]))));
        }

        int Source(int index, int[] own) => Enumerable.Range(1, own.Length).Sum(back =>
            index / Count(shape[^(back - 1)..]) % shape[^back] % own[^back]
                * Count(own[^(back - 1)..]));
    }
}
