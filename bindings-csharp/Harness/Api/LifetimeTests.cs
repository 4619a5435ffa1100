using System.Buffers;
using System.Runtime.CompilerServices;
using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

/// <summary>The calls that the C contract forbids: during a training, and after the end.</summary>
static class LifetimeTests
{
    static readonly FfmExamples Xor = FfmExamples.Read("xor.ffm");

    /// <summary>Floats that run an action when they are pinned, which is within a call.</summary>
    sealed class Tripwire(float[] values, Action action) : MemoryManager<float>
    {
        public override Span<float> GetSpan() => values;

        public override MemoryHandle Pin(int elementIndex = 0)
        {
            action();
            return values.AsMemory(elementIndex).Pin();
        }

        public override void Unpin() { }

        protected override void Dispose(bool disposing) { }
    }

    public static void Test()
    {
        FfmModel ffm = new();
        CheckGuards<FfmProgress>(
            ffm,
            progress => ffm.Fit(Xor, null, progress),
            () => ffm.Predict(Xor), () => ffm.Predict([0], [0], [1]), () => ffm.Fit("xor.ffm"),
            () => ffm.Save(TemporaryPath("model")), () => _ = ffm.FieldCount,
            () => ffm.PartialFit(Xor), () => ffm.PartialFit("xor.ffm"), () => ffm.Options = new(),
            () => ffm.SaveCheckpoint(TemporaryPath("model")),
            () => ffm.PredictFile("xor.ffm", TemporaryPath("predictions")));

        var words = Word2VecModel.Create(Synonyms, SynonymOptions with { Epochs = 3 });
        CheckGuards<Word2VecProgress>(
            words,
            progress => words.Train(Synonyms, progress),
            () => words.Nearest("cat"), () => words.GetVector("cat"), () => words.GetWord(0),
            () => words.Train("synonyms.txt"), () => words.Save(TemporaryPath("vectors")));

        DuringPrediction();
        CheckCollected(FieldsOfFailedCall());
        Freeing();

        LinearLayer layer = new(1, 1, [2]);
        layer.Dispose();
        CheckThrows<ObjectDisposedException>(() => layer.Forward([1], new float[1]), "LinearLayer");
    }

    /// <summary>Checks the uses of a model during and after a training, and disposes it.</summary>
    static void CheckGuards<T>(IDisposable model, Action<IProgress<T>> train, params Action[] uses)
    {
        string name = model.GetType().Name;
        int reports = 0;
        train(new Listener<T>(_ =>
        {
            if (reports++ == 0)
            {
                AllThrow<InvalidOperationException>();
                Task.Run(AllThrow<InvalidOperationException>).Wait();
            }
        }));
        int usual = reports;
        Array.ForEach(uses, use => use());

        // The training that is under way goes on to its end.
        reports = 0;
        train(new Listener<T>(_ =>
        {
            if (reports++ == 0)
            {
                model.Dispose();
                Collect();
                AllThrow<ObjectDisposedException>();
            }
        }));
        Check(reports == usual && usual > 1);
        model.Dispose();
        AllThrow<ObjectDisposedException>();

        void AllThrow<TException>() where TException : Exception =>
            Array.ForEach(uses, use => CheckThrows<TException>(use, name));
    }

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    /// <summary>A block this large goes back to the system as soon as it is freed.</summary>
    static void Freeing()
    {
        const int Side = 4096;
        float[] weights = new float[Side * Side];
        StrongBox<LinearLayer?> holder = new();
        CheckFrees(() => holder.Value!.Dispose());
        CheckFrees(() => holder.Value = null);
        GC.KeepAlive(weights);

        void CheckFrees(Action end)
        {
            Make();
            Collect();
            long before = Environment.WorkingSet;
            end();
            Collect();
            Check(before - Environment.WorkingSet > weights.Length * sizeof(float) / 2);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        void Make() => holder.Value = new LinearLayer(Side, Side, weights);
    }

    static void CheckCollected(WeakReference array)
    {
        Collect();
        Check(!array.IsAlive);
    }

    /// <summary>The fields are pinned before the values refuse to be.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference FieldsOfFailedCall()
    {
        using FfmModel model = new();
        int[] fields = Xor.Fields.ToArray();
        Tripwire values = new(Xor.Values.ToArray(), () => throw new IOException("unmapped"));
        FfmExamples examples = new(Xor.Offsets, fields, Xor.Features, values.Memory);
        CheckThrows<IOException>(() => model.Predict(examples), "unmapped");
        return new WeakReference(fields);
    }

    static void DuringPrediction()
    {
        FfmModel model = new();
        model.Fit(Xor);
        float[] want = model.Predict(Xor);
        Tripwire values = new(Xor.Values.ToArray(), () =>
        {
            Check(model.Predict(Xor).SequenceEqual(want));
            CheckThrows<InvalidOperationException>(() => model.Fit(Xor), "another call");
            model.Dispose();
        });
        FfmExamples examples = new(Xor.Offsets, Xor.Fields, Xor.Features, values.Memory);
        Check(model.Predict(examples).SequenceEqual(want));
        CheckThrows<ObjectDisposedException>(() => model.Predict(Xor));
    }
}
