// The tests of the Lanekit library: each family's exports with aligned and with misaligned
// buffers, and the API above them. Build and run it with `cargo test --test harness`;
// tests/harness/main.rs describes its input and its report.

using Lanekit.Harness.Api;
using Lanekit.Harness.Families;

if (args is not [string path])
{
    Console.Error.WriteLine("usage: Harness CASES");
    return 2;
}

Action[] families =
[
    Library.Test, Linear.Test, SimdSupport.Test, SimdProducts.Test, SimdInnerProduct32f.Test,
    SimdInnerProduct16b.Test, SimdQuantized.Test, SimdConversions.Test, SimdActivations.Test,
    SimdLayers.Test, SimdReductions.Test, MlNet.Test, Ffm.Test, Word2VecKernels.Test, Word2Vec.Test,
    NiuTensor.Test, Hpt.Test, Transformer.Test, Generated.Test,
];

Action[] api =
[
    RuntimeTests.Test, AlignedFloatBufferTests.Test, LinearLayerTests.Test, SoftmaxTests.Test,
    BFloat16Tests.Test, TensorViewTests.Test, SoftmaxAxisTests.Test,
    ElementWiseTests.Test, ReduceTests.Test, FfmKernelsTests.Test, FfmExamplesTests.Test,
    FfmModelTests.Test, FfmOptionsTests.Test, FfmPartialFitTests.Test, FfmScoresTests.Test,
    Word2VecTrainingTests.Test, Word2VecQueryTests.Test, FastTextTests.Test, LifetimeTests.Test,
    TransformerTests.Test, NativeMethodsTests.Test,
];

string stage = "the cases";
try
{
    LoadCases(path);
    foreach (Action test in families)
    {
        foreach (bool misaligned in new[] { false, true })
        {
            Misaligned = misaligned;
            Run(test, $" with {Placement} buffers");
        }
    }
    foreach (Action test in api)
    {
        Run(test);
    }
}
catch (Exception failure)
{
    Console.Error.WriteLine($"FAILED in {stage}: {failure}");
    return 1;
}
Report("checks", ChecksPassed);
return 0;

void Run(Action test, string condition = "")
{
    stage = test.Method.DeclaringType!.Name + condition;
    test();
    CheckAccepted(stage);
    ReleaseBuffers(stage);
}
