namespace Lanekit.Harness.Families;

/// <summary>hpt.h</summary>
static unsafe class Hpt
{
    [DllImport(Dll)] static extern Status hpt_softmax(Tensor* input, Tensor* output, long axis);

    public static void Test()
    {
        Replay(nameof(hpt_softmax), c => Check(Call(hpt_softmax)(
            Tensor.Of(c, "in"), Tensor.Of(c, "out"), c.Long("axis")) == Status.Ok));
        Refusal();
    }

    static void Refusal()
    {
        Tensor* input = Tensor.Vector(Place(1f, 2f), 2), output = Tensor.Vector(Blank<float>(2), 2);
        // This axis would be valid if it were cut to 32 bits.
        Check(Call(hpt_softmax)(input, output, 1L << 32) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`axis`");
        Check(IsBlank(output->Data, 2));
    }
}
