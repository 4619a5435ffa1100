namespace Lanekit.Harness.Families;

/// <summary>simd.h: the quantized inner product.</summary>
static unsafe class SimdQuantized
{
    public static void Test()
    {
        Replay(nameof(SimdSynetQuantizedInnerProductForward), Forward);
        Refusal();
    }

    static SimdTensorDataType Type(Case c, string key) => (SimdTensorDataType)c.Int(key);

    static byte* ZeroPoint(Case c, string key) =>
        c.Length(key) > 0 ? Place((byte)c.Int(key)) : null;

    static void Forward(Case c)
    {
        void* context = Call(SimdSynetQuantizedInnerProductInit)(
            c.Size("M"), c.Size("N"), c.Size("K"), Type(c, "typeA"), Type(c, "typeB"),
            Type(c, "typeC"), c.Flag("transB"), c.Flag("constB"), c.Flag("hasBias"));
        Call(SimdSynetQuantizedInnerProductSetParams)(
            context, Place(c.Float("aScale")), ZeroPoint(c, "aZero"), c.Array<sbyte>("b"),
            c.Floats("bScale"), c.Array<int>("bias"), Place(c.Float("cScale")),
            ZeroPoint(c, "cZero"));
        nuint held = Call(SimdSynetQuantizedInnerProductInternalBufferSize)(context);
        Check(held >= (nuint)c.Length("b"));
        Check(Text(Call(SimdSynetQuantizedInnerProductInfo)(context)) != "");
        nuint scratch = Call(SimdSynetQuantizedInnerProductExternalBufferSize)(context);
        Call(SimdSynetQuantizedInnerProductForward)(
            context, c.Array<byte>("A"), null, Blank<byte>((int)scratch), c.Array<byte>("C"));
        Call(SimdRelease)(context);
    }

    static void Refusal()
    {
        Check(Call(SimdSynetQuantizedInnerProductInit)(
            1, 1, 1, SimdTensorData8u, SimdTensorData8i, SimdTensorData32f, false, true, true)
            == null);
        CheckRefused(Unsupported, "`typeC`");
        Check(Call(SimdSynetQuantizedInnerProductInfo)(null) == null);
        CheckRefused(InvalidArgument, "`context`");
    }
}
