namespace Lanekit.Harness.Families;

/// <summary>simd.h: the activations of one array.</summary>
static unsafe class SimdActivations
{
    public static void Test()
    {
        InPlace();
        Refusal();
    }

    static void InPlace()
    {
        float* x = Place<float>(-4, 3, -1);
        Call(SimdSynetRelu32f)(x, 3, 2, x);
        Check(Holds(x, -8, 3, -2));
    }

    static void Refusal()
    {
        float* y = Blank<float>(1);
        Call(SimdSynetElu32f)(null, 1, 1, y);
        CheckRefused(InvalidArgument, "`src`");
        Check(IsBlank(y, 1));
    }
}
