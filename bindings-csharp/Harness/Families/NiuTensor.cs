namespace Lanekit.Harness.Families;

/// <summary>niutensor.h</summary>
static unsafe class NiuTensor
{
    delegate LanekitStatus Cyclic(
        in LkTensor a, in LkTensor b, in LkTensor c, float alpha, int leadingDim);

    delegate LanekitStatus CyclicMe(in LkTensor a, in LkTensor b, float alpha, int leadingDim);

    delegate LanekitStatus Flat(in LkTensor a, in LkTensor b, in LkTensor c, float beta);

    delegate LanekitStatus FlatMe(in LkTensor a, in LkTensor b, float beta);

    delegate LanekitStatus Dim(in LkTensor a, in LkTensor b, in LkTensor c, int n, float scalar);

    public static void Test()
    {
        WithAlpha(nts_Div, nts_DivMe, nts_DivDim);
        WithAlpha(nts_Multiply, nts_MultiplyMe, nts_MultiplyDim);
        WithBeta(nts_Sum, nts_SumMe, nts_SumDim);
        WithBeta(nts_Sub, nts_SubMe, nts_SubDim);
        Replay(nameof(nts_DivAuto), c =>
        {
            c.SetInteger("index", Call(nts_GetDivDimIndex)(A(c), B(c)));
            CallCyclic(c, nts_DivAuto);
        });
        Replay(nameof(nts_DivBackward), c => Check(Call(nts_DivBackward)(
            A(c), B(c), Tensor.Of(c, "dc"), Pointer(c, "da"), Pointer(c, "db")) == Ok));
        Replay(nameof(nts_DivDimBackward), c => Check(Call(nts_DivDimBackward)(
            A(c), B(c), Tensor.Of(c, "dc"), Pointer(c, "da"), Pointer(c, "db"), c.Int("n")) == Ok));
        Refusal();
    }

    static LkTensor A(Case c) => Tensor.Of(c, "a");

    static LkTensor B(Case c) => Tensor.Of(c, "b");

    static LkTensor* Pointer(Case c, string key) => Place(Tensor.Of(c, key));

    static void WithAlpha(Cyclic plain, CyclicMe me, Dim dim)
    {
        Replay(plain.Method.Name, c => CallCyclic(c, plain));
        Replay(me.Method.Name, c =>
            Check(Call(me)(A(c), B(c), c.Float("alpha"), c.Int("leadingDim")) == Ok));
        ReplayDim(dim, "alpha");
    }

    static void WithBeta(Flat plain, FlatMe me, Dim dim)
    {
        Replay(plain.Method.Name, c =>
            Check(Call(plain)(A(c), B(c), Tensor.Of(c, "c"), c.Float("beta")) == Ok));
        Replay(me.Method.Name, c => Check(Call(me)(A(c), B(c), c.Float("beta")) == Ok));
        ReplayDim(dim, "beta");
    }

    static void CallCyclic(Case c, Cyclic function) => Check(Call(function)(
        A(c), B(c), Tensor.Of(c, "c"), c.Float("alpha"), c.Int("leadingDim")) == Ok);

    static void ReplayDim(Dim function, string scalar) => Replay(function.Method.Name, c =>
        Check(Call(function)(A(c), B(c), Tensor.Of(c, "c"), c.Int("n"), c.Float(scalar)) == Ok));

    static void Refusal()
    {
        LkTensor a = Tensor.Vector(Place(1f, 2f), 2), c = Tensor.Vector(Blank<float>(2), 2);
        Check(Call(nts_Div)(a, a, c, 0, 1) == InvalidArgument);
        CheckRefused(InvalidArgument, "`leadingDim`");
        Check(IsBlank((float*)c.Data, 2));
    }
}
