namespace Lanekit.Harness;

/// <summary>The cases, in the form that tests/harness/case.rs describes.</summary>
static class Cases
{
    static readonly List<Case> All = [];

    public static void LoadCases(string path)
    {
        using StreamReader file = File.OpenText(path);
        while (file.ReadLine()?.Split(' ') is [string name, string function, string fieldCount])
        {
            var fields = Enumerable.Range(0, int.Parse(fieldCount))
                .Select(_ => Field.Parse(file.ReadLine()!))
                .ToDictionary(field => field.Key);
            All.Add(new Case(name, function, fields));
        }
    }

    /// <summary>Hands over each case of a function, and then checks all of its buffers.</summary>
    public static void Replay(string function, Action<Case> call)
    {
        foreach (Case c in All.Where(c => c.Function == function))
        {
            c.PlaceFields();
            call(c);
            CheckAccepted(c.Name);
            c.CheckFields();
            ReleaseBuffers(c.Name);
            Report(Placement, c.Name);
        }
    }
}
