using Microsoft.ML.Trainers;

namespace Lanekit.MlNet;

/// <summary>ML.NET's factorization machine on the fields of <see cref="Adult"/>.</summary>
internal static class Ffm
{
    /// <summary>With shuffling, every setting is ML.NET's default.</summary>
    public static FieldAwareFactorizationMachineTrainer Trainer(bool shuffle) =>
        Adult.NewContext().BinaryClassification.Trainers.FieldAwareFactorizationMachine(
            new FieldAwareFactorizationMachineTrainer.Options
            {
                FeatureColumnName = Adult.Fields[0],
                ExtraFeatureColumns = Adult.Fields[1..],
                Shuffle = shuffle,
            });
}
