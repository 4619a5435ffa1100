namespace Lanekit.Harness.Families;

/// <summary>mlnet.h</summary>
static unsafe class MlNet
{
    public static void Test()
    {
        VectorRefusals();
        FfmRefusal();
    }

    static void VectorRefusals()
    {
        float* ones = Place(1f, 1f), dst = Blank<float>(1);
        Check(float.IsNaN(Call(Sum)(ones, -1)));
        CheckRefused(InvalidArgument, "`c`");
        Call(AddSU)(ones, Place(0, -1), dst, 2);
        CheckRefused(InvalidArgument, "`idx[1]`");
        Check(IsBlank(dst, 1));
    }

    static void FfmRefusal()
    {
        float* ones = Place(1f, 1f), sum = Blank<float>(1), response = Blank<float>(1);
        Call(CalculateIntermediateVariablesNative)(
            1, 1, 2, Place(0, 1), Place(0, 1), ones, ones, ones, sum, out *response);
        CheckRefused(InvalidArgument, "`fieldIndices[1]`");
        Check(IsBlank(sum, 1) && *response == 0);
    }
}
