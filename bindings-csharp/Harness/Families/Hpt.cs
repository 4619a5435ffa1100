namespace Lanekit.Harness.Families;

/// <summary>hpt.h</summary>
static unsafe class Hpt
{
    public static void Test()
    {
        Refusal((input, output, axis) => Call(hpt_softmax)(input, output, axis));
        Refusal((input, output, axis) => Call(hpt_log_softmax)(input, output, axis));
        Refusal((y, dx, axis) => Call(hpt_softmax_backward)(y, y, dx, axis));
        Refusal((y, dx, axis) => Call(hpt_log_softmax_backward)(y, y, dx, axis));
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
