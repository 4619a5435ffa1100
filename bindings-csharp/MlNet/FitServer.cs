using System.Text.Json;

namespace Lanekit.MlNet;

/// <summary>
/// Answers each line of input with a line of JSON, so that a benchmark can time the fits of several
/// processes in turns. Scores are those of the latest fit.
/// </summary>
internal static class FitServer
{
    public static void Serve(Adult data)
    {
        var direct = new DirectFfm(data);
        FfmModel? model = null;
        Func<Metric[]> score = () => throw new InvalidOperationException("nothing is fitted");
        while (Console.ReadLine() is string request)
        {
            object? answer = null;
            switch (request.Split(' '))
            {
                case ["fit", var order and ("shuffled" or "in-order")]:
                    ITransformer fitted = Ffm.Trainer(order == "shuffled").Fit(data.Train);
                    score = () => Metric.OfClassifier(fitted.Transform(data.Test));
                    break;
                case ["fit-directly", string workers]:
                    model?.Dispose();
                    model = direct.Fit(new FfmOptions { Workers = int.Parse(workers) });
                    score = () => direct.Score(model);
                    break;
                case ["score"]:
                    answer = score().ToDictionary(metric => metric.Name, metric => metric.Value);
                    break;
                case ["maker"]:
                    answer = LoadedLibrary.Maker();
                    break;
                default:
                    throw new InvalidOperationException($"unknown request: {request}");
            }
            Console.WriteLine(JsonSerializer.Serialize(answer));
        }
        model?.Dispose();
    }
}
