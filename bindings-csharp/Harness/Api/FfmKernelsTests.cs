using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class FfmKernelsTests
{
    const int M = 3, D = 5, N = 7;
    const float LambdaLinear = 0.3f, LambdaLatent = 0.02f, Rate = 0.1f;
    const float Weight = 1.5f, Slope = -0.7f;

    /// <summary>The arguments of both kernels.</summary>
    sealed record Step
    {
        public int FieldCount = M, LatentDim = D, Count = 4;

        // The last entry is beyond the count, so it must not matter.
        public int[] Fields = [2, 0, 1, 0, -1], Features = [6, 1, 4, 3, 99];
        public float[] Values = Noise(5, 1);
        public Memory<float> Linear = Noise(N, 2), Latent = Noise(N * M * D, 3);
        public Memory<float> LinearAccum = Filled(N, 1), LatentAccum = Filled(N * M * D, 2);
        public Memory<float> Sums = new float[M * M * D];

        public float Forward()
        {
            FfmKernels.CalculateIntermediateVariables(
                FieldCount, LatentDim, Count, Fields, Features, Values, Linear.Span, Latent.Span,
                Sums.Span, out float response);
            return response;
        }

        public void Update() => FfmKernels.CalculateGradientAndUpdate(
            LambdaLinear, LambdaLatent, Rate, FieldCount, LatentDim, Weight, Count, Fields,
            Features, Values, Sums.Span, Slope, Linear.Span, Latent.Span, LinearAccum.Span,
            LatentAccum.Span);

        /// <summary>The response by its definition, pair after pair.</summary>
        public double Response() => Enumerable.Range(0, Count).Sum(i => Values[i] * (
            Linear.Span[Features[i]] + Enumerable.Range(0, i).Sum(k => Values[k] * Pair(i, k))));

        double Pair(int i, int k) => Enumerable.Range(0, D).Sum(t =>
            (double)Latent.Span[(Features[i] * M + Fields[k]) * D + t]
                * Latent.Span[(Features[k] * M + Fields[i]) * D + t]);
    }

    public static void Test()
    {
        Forward(new Step());
        Forward(new Step { Count = 0 });
        Forward(new Step
        {
            Count = 129,
            Fields = [.. Enumerable.Range(0, 129).Select(i => i % M)],
            Features = [.. Enumerable.Range(0, 129).Select(i => i % N)],
            Values = Noise(129, 4),
        });
        Update();
        BadArguments(step => step.Forward());
        BadArguments(step => step.Update());
        BadAccumulators();
    }

    static float[] Filled(int count, float value) => [.. Enumerable.Repeat(value, count)];

    static void Forward(Step step)
    {
        CheckClose([step.Forward()], [step.Response()], 1e-4);
        CheckAllocatesNothing(() => step.Forward());
        CheckAllocatesNothing(step.Update);
    }

    /// <summary>The response is linear in each weight, so a difference is its derivative.</summary>
    static void Update()
    {
        Step before = new(), after = new();
        after.Forward();
        after.Update();
        CheckStep(step => (step.Linear, step.LinearAccum), 1, LambdaLinear);
        CheckStep(step => (step.Latent, step.LatentAccum), M * D, LambdaLatent);

        void CheckStep(Func<Step, (Memory<float>, Memory<float>)> part, int row, float lambda)
        {
            var (weights, accum) = part(before);
            double[] gradient = new double[weights.Length];
            double response = before.Response();
            foreach (int i in before.Features[..4].SelectMany(j => Enumerable.Range(j * row, row)))
            {
                float old = weights.Span[i]++;
                gradient[i] = Weight * (lambda * old + Slope * (before.Response() - response));
                weights.Span[i] = old;
            }
            double[] squares = [.. gradient.Select((g, i) => accum.Span[i] + g * g)];
            var moved =
                gradient.Select((g, i) => weights.Span[i] - Rate * g / Math.Sqrt(squares[i]));
            CheckClose(part(after).Item1.ToArray(), moved, 1e-4);
            CheckClose(part(after).Item2.ToArray(), squares, 1e-5);
        }
    }

    static void BadArguments(Action<Step> call)
    {
        Step good = new();
        CheckOutOfRange("fieldCount", () => call(good with { FieldCount = -1 }));
        CheckOutOfRange("latentDim", () => call(good with { LatentDim = -1 }));
        CheckOutOfRange("count", () => call(good with { Count = -1 }));
        CheckRejects("fieldIndices", () => call(good with { Count = 6 }), "has 5", "at least 6");
        CheckRejects("featureIndices", () => call(good with { Features = [1] }));
        CheckRejects("featureValues", () => call(good with { Values = [1] }));
        CheckOutOfRange("fieldIndices", () => call(good with { Count = 5 }), "[4] is -1");
        CheckOutOfRange("fieldIndices", () => call(good with { FieldCount = 2 }), "[0] is 2");
        CheckOutOfRange("featureIndices", () => call(good with { Features = [0, 0, -1, 0] }));
        foreach (int feature in new[] { N, int.MaxValue })
        {
            Step beyond = good with { Features = [0, feature, 0, 0] };
            CheckRejects("linearWeights", () => call(beyond), $"featureIndices[1] is {feature}");
        }
        CheckRejects("latentWeights", () => call(good with { Latent = good.Latent[1..] }), "105");
        CheckRejects("latentSum", () => call(good with { Sums = good.Sums[1..] }), "45");
        // The length that the sums need is 2^64, which is 0 if it wraps.
        CheckRejects("latentSum", () => call(good with { FieldCount = 1 << 30, LatentDim = 16 }));
        CheckRejects("latentSum", () => call(good with { Sums = good.Latent }), "latentWeights");
        CheckRejects("latentSum", () => call(good with { Linear = good.Sums }), "linearWeights");
        Check(good.Latent.Span.SequenceEqual(new Step().Latent.Span));
        Check(!good.Sums.Span.ContainsAnyExcept(0));
    }

    static void BadAccumulators()
    {
        Step good = new();
        Memory<float> linear = good.LinearAccum, latent = good.LatentAccum;
        CheckRejects("linearAccum", (good with { LinearAccum = linear[1..] }).Update);
        CheckRejects("latentAccum", (good with { LatentAccum = latent[1..] }).Update);
        CheckRejects("latentWeights", (good with { Linear = good.Latent }).Update, "overlap");
        CheckRejects("linearAccum", (good with { Linear = linear }).Update, "linearWeights");
        CheckRejects("linearAccum", (good with { LinearAccum = good.Latent }).Update, "overlap");
        CheckRejects("latentAccum", (good with { Linear = latent }).Update, "linearWeights");
        CheckRejects("latentAccum", (good with { Latent = latent }).Update, "latentWeights");
        CheckRejects("latentAccum", (good with { LinearAccum = latent }).Update, "linearAccum");
        CheckRejects("latentSum", (good with { Sums = latent }).Update, "latentAccum");
    }
}
