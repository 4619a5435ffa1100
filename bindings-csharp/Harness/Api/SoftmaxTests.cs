using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class SoftmaxTests
{
    static readonly float[] X = Noise(3 * 5 * 7, 1);

    public static void Test()
    {
        float[] y = new float[X.Length];
        CheckAllocatesNothing(() => Softmax.Compute(X, y));
        CheckClose(y, Model(X.Length, 1), 1e-6);

        int[] shape = [3, 5, 7], strides = [35, 7, 1];
        for (int axis = -3; axis < 3; axis++)
        {
            CheckAllocatesNothing(() => Softmax.Compute(X, shape, axis, y));
            CheckClose(y, Model(shape[(axis + 3) % 3], strides[(axis + 3) % 3]), 1e-6);
        }

        float[] shared = [.. X, 0];
        Softmax.Compute(shared.AsSpan(..^1), shape, 1, shared.AsSpan(1));
        CheckClose(shared[1..], Model(5, 7), 1e-6);
        Softmax.Compute([], []);
        Softmax.Compute([], [4, 0, 9], 0, []);

        CheckRejects("destination", () => Softmax.Compute(X, y.AsSpan(1)), "104", "105");
        CheckRejects("x", () => Softmax.Compute(X, [3, 5, 8], 0, y), "105", "120");
        CheckRejects("x", () => Softmax.Compute([], [65536, 65536, 65536, 65536], 0, []), "large");
        CheckOutOfRange("shape", () => Softmax.Compute(X, [-3, -35], 0, y));
        CheckOutOfRange("shape", () => Softmax.Compute([], new int[33], 0, []), "33 axes");
        CheckRejects("x", () => Softmax.Compute(OddlyPlaced(y.Length), y), "4 bytes");
        CheckRejects("destination", () => Softmax.Compute(X, OddlyPlaced(y.Length)), "4 bytes");
        CheckThrows(InvalidArgument, () => Softmax.Compute(X, shape, 3, y), "`axis` is 3");
    }

    static IEnumerable<double> Model(int extent, int stride) => X.Select((x, i) =>
    {
        int first = i - i / stride % extent * stride;
        return Math.Exp(x) / Enumerable.Range(0, extent).Sum(k => Math.Exp(X[first + k * stride]));
    });
}
