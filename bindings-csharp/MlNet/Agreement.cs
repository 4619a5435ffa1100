namespace Lanekit.MlNet;

/// <summary>Judges ML.NET on lanekit by ML.NET on Microsoft's library.</summary>
internal static class Agreement
{
    /// <summary>Two models that have learnt nothing would agree as well.</summary>
    private const double LeastAuc = 0.85;

    /// <summary>Prints a table in Markdown, and returns what is wrong.</summary>
    public static List<string> Judge(Measurement microsoft, Measurement lanekit)
    {
        if (microsoft.Maker != LoadedLibrary.Microsoft || lanekit.Maker != LoadedLibrary.Lanekit)
        {
            return [$"the runs loaded {microsoft.Maker}'s library and then {lanekit.Maker}'s"];
        }

        List<string> faults = [];
        Print("Pipeline", "Metric", microsoft.Maker, lanekit.Maker, "Difference", "Tolerance");
        Print("---", "---", "--:", "--:", "--:", "--:");
        foreach ((string name, double tolerance, _) in Pipeline.All)
        {
            foreach (var (want, got) in microsoft.Metrics[name].Zip(lanekit.Metrics[name]))
            {
                double difference = Math.Abs(got.Value - want.Value);
                Print(name, got.Name, $"{want.Value:F7}", $"{got.Value:F7}",
                    $"{difference:0e0}", $"{tolerance:0e0}");
                if (!(difference <= tolerance))
                {
                    faults.Add($"{name}: {got.Name} differs by {difference:0.0e0}");
                }
                if (got.Name == Metric.Auc && got.Value < LeastAuc)
                {
                    faults.Add($"{name}: {got.Name} is below {LeastAuc}");
                }
            }
        }
        return faults;
    }

    private static void Print(params string[] cells) =>
        Console.WriteLine("| {0,-19} | {1,-13} | {2,9} | {3,9} | {4,10} | {5,9} |", cells);
}
