using System.Reflection;

namespace Lanekit.Harness;

/// <summary>The report, and the calls that it lists.</summary>
static unsafe class Calls
{
    static readonly HashSet<string> Called = [];

    public static void Report(string topic, object? value) => Console.WriteLine($"{topic} {value}");

    /// <summary><c>Call(f)(arguments)</c> reports and calls an export.</summary>
    public static T Call<T>(T import) where T : Delegate
    {
        if (!import.Method.IsDefined(typeof(LibraryImportAttribute)))
        {
            throw new ArgumentException($"{import.Method.Name} is not imported");
        }
        if (Called.Add(import.Method.Name))
        {
            Report("called", import.Method.Name);
        }
        return import;
    }

    /// <summary>A copy of a string that the library owns.</summary>
    public static string Text(byte* text) =>
        Marshal.PtrToStringUTF8((nint)text) ?? throw new CheckException("a string is NULL");
}
