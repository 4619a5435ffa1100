namespace Lanekit.Harness.Families;

/// <summary>hpt.h</summary>
static unsafe class Hpt
{
    delegate LanekitStatus Forward(in LkTensor input, in LkTensor output, long axis);

    delegate LanekitStatus Backward(in LkTensor y, in LkTensor dy, in LkTensor dx, long axis);

    public static void Test()
    {
        foreach (Forward f in new Forward[] { hpt_softmax, hpt_log_softmax })
        {
            Replay(f.Method.Name, c =>
                Check(Call(f)(Tensor.Of(c, "in"), Tensor.Of(c, "out"), c.Long("axis")) == Ok));
            Refusal((input, output, axis) => Call(f)(input, output, axis));
        }
        foreach (Backward f in new Backward[] { hpt_softmax_backward, hpt_log_softmax_backward })
        {
            Replay(f.Method.Name, c => Check(Call(f)(
                Tensor.Of(c, "y"), Tensor.Of(c, "dy"), Tensor.Of(c, "dx"), c.Long("axis")) == Ok));
            Refusal((input, output, axis) => Call(f)(input, input, output, axis));
        }
    }

    static void Refusal(Func<LkTensor, LkTensor, long, LanekitStatus> call)
    {
        LkTensor input = Tensor.Vector(Place(1f, 2f), 2);
        LkTensor output = Tensor.Vector(Blank<float>(2), 2);
        // This axis would be valid if it were cut to 32 bits.
        Check(call(input, output, 1L << 32) == InvalidArgument);
        CheckRefused(InvalidArgument, "`axis`");
        Check(IsBlank((float*)output.Data, 2));
    }
}
