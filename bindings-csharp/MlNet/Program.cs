// Runs Microsoft's ML.NET on the Adult census data, with whichever libCpuMathNative.so lies beside
// it. `test` and the family `ffm-fit` of benches/compare drive it.

using Lanekit.MlNet;

List<string> faults = [];
switch (args)
{
    case ["measure", string adult, string output]:
        Measurement.Take(Adult.Load(adult)).Write(output);
        break;
    case ["agree", string microsoft, string lanekit]:
        faults = Agreement.Judge(Measurement.Read(microsoft), Measurement.Read(lanekit));
        break;
    case ["direct", string adult]:
        faults = new DirectFfm(Adult.Load(adult)).Judge();
        break;
    case ["serve", string adult]:
        FitServer.Serve(Adult.Load(adult));
        break;
    default:
        Console.Error.WriteLine("""
            usage: MlNet measure ADULT OUTPUT     run every pipeline, and save its metrics
                   MlNet agree MICROSOFT LANEKIT  compare two such outputs
                   MlNet direct ADULT             fit lanekit's own FFM, from liblanekit.so
                   MlNet serve ADULT              fit FFM models on request, for a benchmark
            """);
        return 2;
}
faults.ForEach(fault => Console.Error.WriteLine($"FAILED: {fault}"));
return faults.Count == 0 ? 0 : 1;
