namespace Lanekit.Harness.Families;

/// <summary>niutensor.h</summary>
static unsafe class NiuTensor
{
    delegate LanekitStatus Division(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    public static void Test()
    {
        Replay(nameof(nts_Div), c => Divide(c, nts_Div));
        Replay(nameof(nts_DivMe), c => Check(Call(nts_DivMe)(
            Tensor.Of(c, "a"), Tensor.Of(c, "b"), c.Float("alpha"),
            c.Int("leadingDim")) == Ok));
        Replay(nameof(nts_DivDim), c => Check(Call(nts_DivDim)(
            Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), c.Int("n"),
            c.Float("alpha")) == Ok));
        Replay(nameof(nts_DivAuto), c =>
        {
            c.SetInteger("index", Call(nts_GetDivDimIndex)(Tensor.Of(c, "a"), Tensor.Of(c, "b")));
            Divide(c, nts_DivAuto);
        });
        Refusal();
    }

    static void Divide(Case c, Division function) => Check(Call(function)(
        Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), c.Float("alpha"),
        c.Int("leadingDim")) == Ok);

    static void Refusal()
    {
        LkTensor a = Tensor.Vector(Place(1f, 2f), 2), c = Tensor.Vector(Blank<float>(2), 2);
        Check(Call(nts_Div)(a, a, c, 0, 1) == InvalidArgument);
        CheckRefused(InvalidArgument, "`leadingDim`");
        Check(IsBlank((float*)c.Data, 2));
    }
}
