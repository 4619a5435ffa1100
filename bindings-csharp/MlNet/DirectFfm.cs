namespace Lanekit.MlNet;

/// <summary>lanekit's own factorization machine, on the very rows that ML.NET's gets.</summary>
internal sealed class DirectFfm(Adult data)
{
    private const double LeastAuc = 0.915;

    private readonly FfmExamples _train = Examples(data.Train), _test = Examples(data.Test);

    /// <summary>Prints what the defaults reach, and returns what is wrong.</summary>
    public List<string> Judge()
    {
        using FfmModel model = Fit(new FfmOptions());
        Metric[] metrics = Score(model);
        var figures = metrics.Select(metric => $"{metric.Name} {metric.Value:F5}");
        Console.WriteLine($"lk_ffm with its defaults: {string.Join(", ", figures)}");
        double auc = metrics.Single(metric => metric.Name == Metric.Auc).Value;
        return auc >= LeastAuc ? [] : [$"lk_ffm: {Metric.Auc} is below {LeastAuc}"];
    }

    public FfmModel Fit(FfmOptions options)
    {
        var model = new FfmModel(options);
        model.Fit(_train);
        return model;
    }

    /// <summary>ML.NET's evaluator gives the figures.</summary>
    public Metric[] Score(FfmModel model)
    {
        var rows = model.Predict(_test).Zip(
            _test.Labels.ToArray(), (probability, label) => new Scored(label == 1, probability));
        return Metric.OfClassifier(Adult.NewContext().Data.LoadFromEnumerable(rows));
    }

    /// <summary>A feature's number is its slot in the joined vector, as in ML.NET.</summary>
    private static FfmExamples Examples(IDataView rows)
    {
        int[] fieldOfSlot =
        [
            .. Adult.Fields.SelectMany((name, field) =>
                Enumerable.Repeat(field, ((VectorDataViewType)rows.Schema[name].Type).Size)),
        ];
        List<int> offsets = [0], features = [];
        List<float> values = [];
        foreach (VBuffer<float> row in rows.GetColumn<VBuffer<float>>(Adult.Features))
        {
            foreach ((int slot, float value) in row.Items())
            {
                features.Add(slot);
                values.Add(value);
            }
            offsets.Add(features.Count);
        }
        return new FfmExamples(
            offsets.ToArray(),
            features.Select(slot => fieldOfSlot[slot]).ToArray(),
            features.ToArray(),
            values.ToArray(),
            rows.GetColumn<bool>(Adult.Label).Select(Convert.ToSingle).ToArray());
    }

    private sealed record Scored(bool Label, float Probability)
    {
        public float Score => Probability - 0.5f;

        public bool PredictedLabel => Score > 0;
    }
}
