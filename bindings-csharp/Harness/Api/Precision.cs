namespace Lanekit.Harness.Api;

/// <summary>A floating-point type, for a test that is written once in doubles.</summary>
/// <param name="Round">The nearest value of the type.</param>
/// <param name="Widen">The exact value.</param>
/// <param name="Tolerance">For a softmax or its gradient, times the size if above 1.</param>
sealed record Precision<T>(Func<double, T> Round, Func<T, double> Widen, double Tolerance)
{
    public T[] Of(params IEnumerable<double> values) => [.. values.Select(Round)];

    public T[] Noise(int count, int seed) => Of(Samples.Noise(count, seed).Select(x => (double)x));

    public double[] Exact(IEnumerable<T> values) => [.. values.Select(Widen)];

    public bool Holds(T[] got, params IEnumerable<double> want) => Exact(got).SequenceEqual(want);

    public void CheckClose(T[] got, IEnumerable<double> want) =>
        Expectations.CheckClose(Exact(got), want, Tolerance);
}

static class Precision
{
    public static readonly Precision<float> F32 = new(x => (float)x, x => x, 1e-6);
    public static readonly Precision<double> F64 = new(x => x, x => x, 1e-14);
    public static readonly Precision<Half> F16 = new(x => (Half)x, x => (double)x, 5e-4);
    public static readonly Precision<BFloat16> BF16 = new(x => (BFloat16)(float)x, x => x, 4e-3);
}
