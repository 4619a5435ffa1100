namespace Lanekit.Harness.Families;

/// <summary>mlnet.h: the factorization machine.</summary>
static unsafe class MlNet
{
    public static void Test()
    {
        Replay(nameof(CalculateIntermediateVariablesNative), Forward);
        Replay(nameof(CalculateGradientAndUpdateNative), Update);
        Refusal();
    }

    static void Forward(Case c) => Call(CalculateIntermediateVariablesNative)(
        c.Int("fieldCount"), c.Int("latentDim"), c.Int("count"), c.Array<int>("fieldIndices"),
        c.Array<int>("featureIndices"), c.Floats("featureValues"), c.Floats("linearWeights"),
        c.Floats("latentWeights"), c.Floats("latentSum"), out *c.Floats("response"));

    static void Update(Case c) => Call(CalculateGradientAndUpdateNative)(
        c.Float("lambdaLinear"), c.Float("lambdaLatent"), c.Float("learningRate"),
        c.Int("fieldCount"), c.Int("latentDim"), c.Float("weight"), c.Int("count"),
        c.Array<int>("fieldIndices"), c.Array<int>("featureIndices"), c.Floats("featureValues"),
        c.Floats("latentSum"), c.Float("slope"), c.Floats("linearWeights"),
        c.Floats("latentWeights"), c.Floats("linearAccum"), c.Floats("latentAccum"));

    static void Refusal()
    {
        float* ones = Place(1f, 1f), sum = Blank<float>(1), response = Blank<float>(1);
        Call(CalculateIntermediateVariablesNative)(
            1, 1, 2, Place(0, 1), Place(0, 1), ones, ones, ones, sum, out *response);
        CheckRefused(InvalidArgument, "`fieldIndices[1]`");
        Check(IsBlank(sum, 1) && *response == 0);
    }
}
