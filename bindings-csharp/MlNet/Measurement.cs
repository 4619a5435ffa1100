using System.Text.Json;

namespace Lanekit.MlNet;

/// <summary>Each pipeline's metrics, and the maker of the library that gave them.</summary>
internal sealed record Measurement(string Maker, Dictionary<string, Metric[]> Metrics)
{
    public static Measurement Take(Adult data)
    {
        var metrics = Pipeline.All.ToDictionary(each => each.Name, each => each.Run(data));
        return new Measurement(LoadedLibrary.Maker(), metrics);
    }

    public static Measurement Read(string path) =>
        JsonSerializer.Deserialize<Measurement>(File.ReadAllText(path))!;

    public void Write(string path) => File.WriteAllText(path, JsonSerializer.Serialize(this));
}
