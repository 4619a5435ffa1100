namespace Lanekit.MlNet;

/// <summary>ML.NET calls one routine for a sparse vector and another for a dense one.</summary>
internal static class Dense
{
    /// <summary>The same features, with their zeros written out.</summary>
    public static Adult Of(Adult data)
    {
        var schema = SchemaDefinition.Create(typeof(Row));
        schema[Adult.Features].ColumnType = data.Train.Schema[Adult.Features].Type;
        return data.Through(Adult.NewContext().Transforms.CustomMapping<Row, Row>(
            (sparse, dense) => dense.Features = sparse.Features,
            contractName: null,
            outputSchemaDefinition: schema));
    }

    private sealed class Row
    {
        public float[] Features { get; set; } = [];
    }
}
