namespace Lanekit.Harness.Families;

/// <summary>hpt.h</summary>
static unsafe class Hpt
{
    public static void Test()
    {
        Replay(nameof(hpt_softmax), c => Check(Call(hpt_softmax)(
            Tensor.Of(c, "in"), Tensor.Of(c, "out"), c.Long("axis")) == Ok));
        Refusal();
    }

    static void Refusal()
    {
        LkTensor input = Tensor.Vector(Place(1f, 2f), 2);
        LkTensor output = Tensor.Vector(Blank<float>(2), 2);
        // This axis would be valid if it were cut to 32 bits.
        Check(Call(hpt_softmax)(input, output, 1L << 32) == InvalidArgument);
        CheckRefused(InvalidArgument, "`axis`");
        Check(IsBlank((float*)output.Data, 2));
    }
}
