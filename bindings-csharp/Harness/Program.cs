// Runs the tests of each family, with aligned and with misaligned buffers. Build and run it with
// `cargo test --test harness`; tests/harness/main.rs describes its input and its report.

using Lanekit.Harness.Families;

if (args is not [string path])
{
    Console.Error.WriteLine("usage: Harness CASES");
    return 2;
}

Action[] families =
[
    Library.Test, Linear.Test, SimdSupport.Test, SimdProducts.Test, SimdInnerProduct32f.Test,
    SimdInnerProduct16b.Test, SimdConversions.Test, SimdActivations.Test, SimdLayers.Test,
    SimdReductions.Test, MlNet.Test, Ffm.Test, Word2VecKernels.Test, Word2Vec.Test, NiuTensor.Test,
    Hpt.Test,
];

try
{
    LoadCases(path);
    foreach (Action test in families)
    {
        string name = test.Method.DeclaringType!.Name;
        foreach (bool misaligned in new[] { false, true })
        {
            Misaligned = misaligned;
            test();
            CheckAccepted(name);
            ReleaseBuffers(name);
        }
    }
}
catch (Exception failure)
{
    Console.Error.WriteLine($"FAILED with {Placement} buffers: {failure}");
    return 1;
}
Report("checks", ChecksPassed);
return 0;
