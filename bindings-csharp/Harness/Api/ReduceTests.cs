using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class ReduceTests
{
    static readonly float[] X = Noise(101, 1), Y = Noise(101, 2);

    public static void Test()
    {
        CheckReduction(Reduce.Sum, X.Sum(x => (double)x));
        foreach (float center in new[] { 0, 0.25f })
        {
            double[] magnitudes = [.. X.Select(x => Math.Abs((double)x - center))];
            CheckReduction(x => Reduce.SumOfSquares(x, center), magnitudes.Sum(m => m * m));
            CheckReduction(x => Reduce.SumOfMagnitudes(x, center), magnitudes.Sum());
            CheckReduction(x => Reduce.MaxMagnitude(x, center), magnitudes.Max());
        }
        CheckReduction(
            x => Reduce.Dot(x, Y.AsSpan(..x.Length)), X.Zip(Y, (x, y) => (double)x * y).Sum());
        CheckReduction(
            x => Reduce.DistanceSquared(x, Y.AsSpan(..x.Length)),
            X.Zip(Y, (x, y) => Math.Pow(x - y, 2)).Sum());
        CheckRejects("y", () => Reduce.Dot(X, [1]), "has 1", "have 101");
        CheckRejects("y", () => Reduce.DistanceSquared([1], Y));
    }

    static void CheckReduction(Func<ReadOnlySpan<float>, float> reduce, double want)
    {
        CheckClose([reduce(X)], [want], 1e-5);
        Check(reduce([]) == 0 && float.IsNaN(reduce([1, float.NaN, 2])));
        CheckAllocatesNothing(() => reduce(X));
        CheckRejects("x", () => reduce(OddlyPlaced(3)), "4 bytes");
    }
}
