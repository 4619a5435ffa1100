namespace Lanekit.Harness.Families;

/// <summary>simd.h: the element-wise layers of several arrays.</summary>
static unsafe class SimdLayers
{
    public static void Test()
    {
        Replay(nameof(SimdSynetEltwiseLayerForward), Eltwise);
        EltwiseIntoSecondSource();
        Refusal();
    }

    static void Eltwise(Case c)
    {
        var sources = (float**)Blank<nint>(c.Int("count"));
        for (int i = 0; i < c.Int("count"); i++)
        {
            sources[i] = c.Floats("src") + i * c.Int("size");
        }
        Call(SimdSynetEltwiseLayerForward)(
            sources, c.Floats("weight"), c.Size("count"), c.Size("size"),
            (SimdSynetEltwiseOperationType)c.Int("type"), c.Floats("dst"));
    }

    static void EltwiseIntoSecondSource()
    {
        float* second = Place<float>(10, 20);
        float** sources = stackalloc[] { Place<float>(1, 2), second, Place<float>(100, 200) };
        Call(SimdSynetEltwiseLayerForward)(
            sources, Place<float>(1, 2, 3), 3, 2, SimdSynetEltwiseOperationSum, second);
        Check(Holds(second, 321, 642));
    }

    static void Refusal()
    {
        float* one = Place(1f), y = Place(5f);
        float** sources = stackalloc[] { one, one };
        Call(SimdSynetAddBias)(one, 1, 1, y, SimdTensorFormatUnknown);
        CheckRefused(InvalidArgument, "`format`");
        Call(SimdSynetEltwiseLayerForward)(
            sources, null, 2, 1, SimdSynetEltwiseOperationMin + 1, y);
        CheckRefused(InvalidArgument, "`type`");
        Check(*y == 5);
    }
}
