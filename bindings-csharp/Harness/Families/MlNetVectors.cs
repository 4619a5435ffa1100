namespace Lanekit.Harness.Families;

/// <summary>mlnet.h: the vector routines.</summary>
static unsafe class MlNetVectors
{
    delegate float Reduction(float* src, int c);
    delegate float CentredReduction(float mean, float* src, int c);
    delegate float PairReduction(float* x, float* y, int c);
    delegate void Product(float* mat, float* src, float* dst, int crow, int ccol);

    public static void Test()
    {
        Dense();
        Sparse();
        Reductions();
        Products();
        Refusal();
    }

    static int* Indices(Case c) => c.Array<int>("idx");

    static void Dense()
    {
        Replay(nameof(AddScalarU), c => Call(AddScalarU)(
            c.Float("a"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(Scale), c => Call(Scale)(c.Float("a"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(ScaleSrcU), c => Call(ScaleSrcU)(
            c.Float("a"), c.Floats("src"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(ScaleAddU), c => Call(ScaleAddU)(
            c.Float("a"), c.Float("b"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(AddScaleU), c => Call(AddScaleU)(
            c.Float("a"), c.Floats("src"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(AddScaleCopyU), c => Call(AddScaleCopyU)(
            c.Float("a"), c.Floats("src"), c.Floats("base"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(AddU), c => Call(AddU)(c.Floats("src"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(MulElementWiseU), c => Call(MulElementWiseU)(
            c.Floats("x"), c.Floats("y"), c.Floats("dst"), c.Int("c")));
        Replay(nameof(SdcaL1UpdateU), c => Call(SdcaL1UpdateU)(
            c.Float("primalUpdate"), c.Floats("src"), c.Float("threshold"), c.Floats("v"),
            c.Floats("w"), c.Int("c")));
    }

    static void Sparse()
    {
        Replay(nameof(AddScaleSU), c => Call(AddScaleSU)(
            c.Float("a"), c.Floats("src"), Indices(c), c.Floats("dst"), c.Int("c")));
        Replay(nameof(AddSU), c => Call(AddSU)(
            c.Floats("src"), Indices(c), c.Floats("dst"), c.Int("c")));
        Replay(nameof(DotSU), c => c.SetReal("return", Call(DotSU)(
            c.Floats("dense"), c.Floats("src"), Indices(c), c.Int("c"))));
        Replay(nameof(SdcaL1UpdateSU), c => Call(SdcaL1UpdateSU)(
            c.Float("primalUpdate"), c.Floats("src"), Indices(c), c.Float("threshold"),
            c.Floats("v"), c.Floats("w"), c.Int("c")));
        Replay(nameof(ZeroItemsU), c => Call(ZeroItemsU)(
            c.Floats("dst"), c.Int("c"), Indices(c), c.Int("cidx")));
        Replay(nameof(ZeroMatrixItemsCore), c => Call(ZeroMatrixItemsCore)(
            c.Floats("dst"), c.Int("c"), c.Int("ccol"), c.Int("cfltRow"), Indices(c),
            c.Int("cidx")));
    }

    static void Reductions()
    {
        foreach (Reduction reduce in new Reduction[] { Sum, SumSqU, SumAbsU, MaxAbsU })
        {
            Replay(reduce.Method.Name, c => c.SetReal(
                "return", Call(reduce)(c.Floats("src"), c.Int("c"))));
        }
        foreach (var reduce in new CentredReduction[] { SumSqDiffU, SumAbsDiffU, MaxAbsDiffU })
        {
            Replay(reduce.Method.Name, c => c.SetReal(
                "return", Call(reduce)(c.Float("mean"), c.Floats("src"), c.Int("c"))));
        }
        foreach (PairReduction reduce in new PairReduction[] { DotU, Dist2 })
        {
            Replay(reduce.Method.Name, c => c.SetReal(
                "return", Call(reduce)(c.Floats("x"), c.Floats("y"), c.Int("c"))));
        }
    }

    static void Products()
    {
        foreach (Product product in new Product[] { MatMul, MatMulTran })
        {
            Replay(product.Method.Name, c => Call(product)(
                c.Floats("mat"), c.Floats("src"), c.Floats("dst"), c.Int("crow"), c.Int("ccol")));
        }
        Replay(nameof(MatMulP), c => Call(MatMulP)(
            c.Floats("mat"), c.Array<int>("pos"), c.Floats("src"), c.Int("posMin"),
            c.Int("iposMin"), c.Int("iposLim"), c.Floats("dst"), c.Int("crow"), c.Int("ccol")));
    }

    static void Refusal()
    {
        float* ones = Place(1f, 1f), dst = Blank<float>(1);
        Check(float.IsNaN(Call(Sum)(ones, -1)));
        CheckRefused(InvalidArgument, "`c`");
        Call(AddSU)(ones, Place(0, -1), dst, 2);
        CheckRefused(InvalidArgument, "`idx[1]`");
        Check(IsBlank(dst, 1));
    }
}
