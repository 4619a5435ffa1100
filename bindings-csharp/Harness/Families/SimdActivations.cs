namespace Lanekit.Harness.Families;

/// <summary>simd.h: the activations of one array.</summary>
static unsafe class SimdActivations
{
    delegate void OneParameter(float* src, nuint size, in float p, float* dst);
    delegate void TwoParameters(float* src, nuint size, in float p0, in float p1, float* dst);

    public static void Test()
    {
        Replay(nameof(SimdSynetGelu32f), Gelu);
        ReplayWith(SimdSynetRelu32f, "slope");
        ReplayWith(SimdSynetElu32f, "alpha");
        ReplayWith(SimdSynetMish32f, "threshold");
        ReplayWith(SimdSynetSwish32f, "slope");
        ReplayWith(SimdSynetSigmoid32f, "slope");
        ReplayWith(SimdSynetTanh32f, "slope");
        ReplayWith(SimdSynetHswish32f, "shift", "scale");
        ReplayWith(SimdSynetHardSigmoid32f, "scale", "shift");
        ReplayWith(SimdSynetRestrictRange32f, "lower", "upper");
        ReplayWith(SimdSynetSoftplus32f, "beta", "threshold");
        InPlace();
        Refusal();
    }

    static void Gelu(Case c) =>
        Call(SimdSynetGelu32f)(c.Floats("src"), c.Size("size"), c.Floats("dst"));

    static void ReplayWith(OneParameter function, string key) =>
        Replay(function.Method.Name, c => Call(function)(
            c.Floats("src"), c.Size("size"), c.Float(key), c.Floats("dst")));

    static void ReplayWith(TwoParameters function, string first, string second) =>
        Replay(function.Method.Name, c => Call(function)(
            c.Floats("src"), c.Size("size"), c.Float(first), c.Float(second), c.Floats("dst")));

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
