namespace Lanekit.Harness.Families;

/// <summary>niutensor.h</summary>
static unsafe class NiuTensor
{
    public static void Test() => Refusal();

    static void Refusal()
    {
        LkTensor a = Tensor.Vector(Place(1f, 2f), 2), c = Tensor.Vector(Blank<float>(2), 2);
        Check(Call(nts_Div)(a, a, c, 0, 1) == InvalidArgument);
        CheckRefused(InvalidArgument, "`leadingDim`");
        Check(IsBlank((float*)c.Data, 2));
    }
}
