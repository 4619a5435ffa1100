using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class FfmExamplesTests
{
    public static void Test()
    {
        Reading();
        Slicing();
        BadArrays();
    }

    static FfmExamples Examples(
        int[] offsets, int[]? fields = null, float[]? labels = null, float[]? weights = null) =>
        new(offsets, fields ?? [0, 1, 2], new int[3], new float[3], labels, weights);

    static void Reading()
    {
        string text = "\uFEFF+1 0:7:0.5\t2:4294967295:-2\r\n\r\n-1 1:3:1\r\n";
        var read = FfmExamples.Read(TemporaryFile("examples.ffm", text));
        Check(read is { Count: 2, Offsets.Span: [0, 2, 3], Labels.Span: [1, 0], Weights.Span: [] });
        Check(read is { Fields.Span: [0, 2, 1], Features.Span: [7, -1, 3] });
        Check(read.Values.Span is [0.5f, -2, 1]);

        var prices = FfmExamples.Read("prices.ffm", FfmObjective.Regression);
        Check(prices.Labels.Span is [1e6f, 3e6f, 3e6f, -1e6f]);
        Check(FfmExamples.Read("xor.ffm", FfmObjective.Regression).Labels.Span is [-1, 1, 1, -1]);
        CheckThrows(MalformedFile, () => FfmExamples.Read("prices.ffm"), "line 1");
        CheckThrows(InvalidArgument,
            () => FfmExamples.Read("xor.ffm", (FfmObjective)2), "objective");

        string bad = TemporaryFile("bad.ffm", "1 0:0:1\n0 0:x:1\n");
        CheckThrows(MalformedFile, () => FfmExamples.Read(bad), bad, "line 2");
        bad = TemporaryFile("bad.ffm", "1 0:0:1 1:1:1\n0\n0 2147483648:0:1\n1 0:0:1\n");
        CheckThrows(MalformedFile, () => FfmExamples.Read(bad), bad, "example 2", "is 2147483648");
        CheckThrows(IOFailed, () => FfmExamples.Read(TemporaryPath("none")), TemporaryPath("none"));
        CheckThrows<ArgumentNullException>(() => FfmExamples.Read(null!), "path");
        CheckRejects("path", () => FfmExamples.Read(""));
        CheckRejects("path", () => FfmExamples.Read("xor.ffm\0.bak"), "null character");
        CheckRejects("path", () => FfmExamples.Read("\uD83E.ffm"), "UTF-16");
    }

    static void Slicing()
    {
        FfmExamples all = Examples([0, 1, 1, 3], labels: [0, 1, -1], weights: [4, 5, 6]);
        Check(all[1..] is { Count: 2, Offsets.Span: [1, 1, 3], Labels.Span: [1, -1] });
        Check(all[1..^1].Weights.Span is [5] && all[3..].Count == 0);
        Check(Examples([0, 1, 3])[1..] is { Count: 1, Labels.IsEmpty: true });
        Check(default(FfmExamples)[..].Count == 0);
        CheckOutOfRange("length", () => all.Slice(1, 3));
        CheckOutOfRange("length", () => all.Slice(1, -1));
        CheckOutOfRange("start", () => all.Slice(4, 0));
    }

    static void BadArrays()
    {
        CheckRejects("offsets", () => Examples([]));
        CheckOutOfRange("offsets", () => Examples([0, 4]), "[1] is 4", "0 to 3");
        CheckOutOfRange("offsets", () => Examples([-1, 3]));
        CheckOutOfRange("fields", () => Examples([0, 3], [0, -1, 0]), "[1] is -1");
        CheckRejects("features", () => Examples([0, 2], [0, 1]));
        CheckRejects("values", () => _ = new FfmExamples(new int[1], new int[1], new int[1], null));
        CheckRejects("labels", () => Examples([0, 1, 3], labels: [1]), "has 1", "have 2");
        CheckRejects("weights", () => Examples([0, 1, 3], weights: [1]));
    }
}
