namespace Lanekit.MlNet;

/// <summary>
/// The Adult census data, by Ronny Kohavi and Barry Becker: who earns more than $50,000 a year?
/// Each of <see cref="Fields"/> is a vector column, and <c>Features</c> joins them, sparse.
/// </summary>
internal sealed record Adult(IDataView Train, IDataView Test)
{
    public const string Label = "Label", Features = "Features";

    public static readonly string[] Fields =
    [
        "age", "workclass", Scaled, "education", "education-num", "marital-status", "occupation",
        "relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week",
        "native-country",
    ];

    /// <summary>The one field that is min-max scaled. The others are one-hot.</summary>
    private const string Scaled = "fnlwgt";

    /// <summary>A context that makes the same random choices as every other.</summary>
    public static MLContext NewContext() => new(seed: 1);

    public static Adult Load(string folder)
    {
        MLContext context = NewContext();
        IDataView train = Read(context, Path.Combine(folder, "adult.data"), hasComment: false);
        IDataView test = Read(context, Path.Combine(folder, "adult.test"), hasComment: true);
        return new Adult(train, test).Through(Encoding(context));
    }

    /// <summary>Both sets through a transform that is fitted to the first, and cached.</summary>
    public Adult Through(IEstimator<ITransformer> estimator)
    {
        ITransformer fitted = estimator.Fit(Train);
        DataOperationsCatalog data = NewContext().Data;
        return new Adult(data.Cache(fitted.Transform(Train)), data.Cache(fitted.Transform(Test)));
    }

    /// <summary>The test set opens with a comment, and its labels end in a full stop.</summary>
    private static IDataView Read(MLContext context, string path, bool hasComment)
    {
        TextLoader.Column[] columns =
        [
            .. Fields.Select((name, index) => new TextLoader.Column(
                name,
                name == Scaled ? DataKind.Single : DataKind.String,
                [new TextLoader.Range(index) { ForceVector = true }])),
            new(nameof(Answer.Income), DataKind.String, Fields.Length),
        ];
        IDataView text = context.Data.LoadFromTextFile(path, columns, ',', hasHeader: hasComment);
        var labelling = context.Transforms.CustomMapping<Answer, Labelled>(
            (answer, row) => row.Label = answer.Income.Contains(">50K"), contractName: null);
        return context.Data.Cache(labelling.Fit(text).Transform(text));
    }

    private static IEstimator<ITransformer> Encoding(MLContext context)
    {
        TransformsCatalog transforms = context.Transforms;
        return transforms.NormalizeMinMax(Scaled)
            .Append(transforms.Categorical.OneHotEncoding(
                [.. Fields.Except([Scaled]).Select(name => new InputOutputColumnPair(name))]))
            .Append(transforms.Concatenate(Features, Fields));
    }

    private sealed class Answer
    {
        public string Income { get; set; } = "";
    }

    private sealed class Labelled
    {
        public bool Label { get; set; }
    }
}
