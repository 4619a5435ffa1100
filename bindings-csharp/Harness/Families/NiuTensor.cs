namespace Lanekit.Harness.Families;

/// <summary>niutensor.h</summary>
static unsafe class NiuTensor
{
    [DllImport(Dll)]
    static extern Status nts_Div(Tensor* a, Tensor* b, Tensor* c, float alpha, int leadingDim);

    [DllImport(Dll)]
    static extern Status nts_DivMe(Tensor* a, Tensor* b, float alpha, int leadingDim);

    [DllImport(Dll)]
    static extern Status nts_DivDim(Tensor* a, Tensor* b, Tensor* c, int n, float alpha);

    [DllImport(Dll)]
    static extern int nts_GetDivDimIndex(Tensor* a, Tensor* b);

    [DllImport(Dll)]
    static extern Status nts_DivAuto(Tensor* a, Tensor* b, Tensor* c, float alpha, int leadingDim);

    delegate Status Division(Tensor* a, Tensor* b, Tensor* c, float alpha, int leadingDim);

    public static void Test()
    {
        Replay(nameof(nts_Div), c => Divide(c, nts_Div));
        Replay(nameof(nts_DivMe), c => Check(Call(nts_DivMe)(
            Tensor.Of(c, "a"), Tensor.Of(c, "b"), c.Float("alpha"),
            c.Int("leadingDim")) == Status.Ok));
        Replay(nameof(nts_DivDim), c => Check(Call(nts_DivDim)(
            Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), c.Int("n"),
            c.Float("alpha")) == Status.Ok));
        Replay(nameof(nts_DivAuto), c =>
        {
            c.SetInteger("index", Call(nts_GetDivDimIndex)(Tensor.Of(c, "a"), Tensor.Of(c, "b")));
            Divide(c, nts_DivAuto);
        });
        Refusal();
    }

    static void Divide(Case c, Division function) => Check(Call(function)(
        Tensor.Of(c, "a"), Tensor.Of(c, "b"), Tensor.Of(c, "c"), c.Float("alpha"),
        c.Int("leadingDim")) == Status.Ok);

    static void Refusal()
    {
        Tensor* a = Tensor.Vector(Place(1f, 2f), 2), c = Tensor.Vector(Blank<float>(2), 2);
        Check(Call(nts_Div)(a, a, c, 0, 1) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`leadingDim`");
        Check(IsBlank(c->Data, 2));
    }
}
