namespace Lanekit.Harness.Api;

static class TensorViewTests
{
    static readonly float[] Six = [0, 1, 2, 3, 4, 5];

    public static void Test()
    {
        Check(Read([3, 2], [1, 3], 0) is [0, 3, 1, 4, 2, 5]);
        Check(Read([2, 2], [-3, -2], 5) is [5, 3, 2, 0]);
        Check(Read([2, 1, 2], [0, int.MinValue, 1], 4) is [4, 5, 4, 5]);
        Check(Read([], [], 5) is [5]);
        Check(Read([0, 9], [9, 9], 99) is []);
        Writing();
        Refusals();
    }

    /// <summary>The elements of a view of <see cref="Six"/>, in row-major order.</summary>
    static float[] Read(int[] shape, int[] strides, int offset)
    {
        ReadOnlyTensorView<float> view = new(Six, shape, strides, offset);
        float[] copy = new float[Samples.Count(shape)];
        ElementWise.AddScaled(view, view, 0, new TensorView<float>(copy, shape));
        return copy;
    }

    static void Writing()
    {
        // The gaps keep their values, and the view keeps the shape that it was given.
        double[] data = [1, 2, 3, 4, 5];
        int[] shape = [2];
        TensorView<double> odd = new(data, shape, [2], offset: 1);
        shape[0] = 1000;
        ElementWise.Multiply(odd, odd, odd);
        Check(data is [1, 4, 3, 16, 5]);

        TensorView<double> all = new(data, [5]), reversed = new(data, [5], [-1], offset: 4);
        ElementWise.Subtract(all, reversed, all);
        Check(data is [-4, -12, 0, 12, 4]);
    }

    static void Refusals()
    {
        CheckRejects("data", () => _ = new TensorView<float>(Six, [2, 2]), "has 6", "have 4");
        CheckRejects("data", () => Read([2, 3], [3, 1], 1), "index 1 to 6", "6 elements");
        CheckRejects("data", () => Read([2, 3], [-3, 1], 2), "index -1 to 4");
        CheckRejects("data", () => Read([], [], 6), "index 6 to 6");
        // These steps add up to 2^64.
        CheckRejects("data", () => Read(
            [.. Enumerable.Repeat((1 << 30) + 1, 16)], [.. Enumerable.Repeat(1 << 30, 16)], 0));
        CheckRejects("strides", () => Read([2, 3], [1], 0), "has 1", "have 2");
        CheckOutOfRange("offset", () => Read([1], [1], -1));
        CheckOutOfRange("shape", () => Read([-1], [1], 2));
        CheckOutOfRange("shape", () => Read(new int[33], new int[33], 0), "33 axes");
        CheckRejects("data", () => _ = new TensorView<double>(
            MemoryMarshal.Cast<float, double>(Six.AsSpan(1)), [1], [1]), "8 bytes");

        CheckThrows(InvalidArgument, () => Softmax.Compute(
            new TensorView<float>(Six, [6]), 0, new TensorView<float>(Six, [6], [0])), "strides");
        CheckThrows(InvalidArgument, () => ElementWise.Add(
            default, default, new TensorView<float>(Six, [6])), "NULL");
        Check(Six is [0, 1, 2, 3, 4, 5]);
    }
}
