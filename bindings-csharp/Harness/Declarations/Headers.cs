using System.Globalization;
using System.Text.RegularExpressions;

namespace Lanekit.Harness.Declarations;

/// <summary>A C type, such as <c>float</c> behind two pointers.</summary>
sealed record CType(string Name, int Pointers, bool IsConst)
{
    public override string ToString() =>
        (IsConst ? "const " : "") + Name + new string('*', Pointers);
}

/// <summary>A parameter or a field, which may be an array of some length.</summary>
sealed record CVariable(CType Type, string Name, int? Length)
{
    public override string ToString() => $"{Type} {Name}{(Length is null ? "" : $"[{Length}]")}";
}

sealed record CFunction(CType Result, CVariable[] Parameters);

/// <summary>What include/lanekit/*.h declare, in the narrow dialect that cbindgen writes.</summary>
static class Headers
{
    static readonly string Code = Regex.Replace(
        string.Concat(typeof(Headers).Assembly.GetManifestResourceNames().Select(Read)),
        @"(?s)/\*.*?\*/",
        "");

    public static Dictionary<string, CFunction> Functions { get; } =
        Find(@"^(?<type>\w[\w ]*[ *]+)(?<name>\w+)\((?<list>[^()]*)\);", Function);

    public static Dictionary<string, CFunction> FunctionTypes { get; } =
        Find(@"^typedef (?<type>[\w *]+)\(\*(?<name>\w+)\)\((?<list>[^()]*)\);", Function);

    /// <summary>The fields of each struct. An opaque one has none.</summary>
    public static Dictionary<string, CVariable[]> Structs { get; } = Find(
        @"^typedef struct (?<name>\w+) (\{(?<list>[^}]*)\} )?\k<name>;",
        match => Variables(match, ';'));

    /// <summary>The integer type behind each enum.</summary>
    public static Dictionary<string, string> Enums { get; } =
        Find(@"^typedef (?<type>\w+) (?<name>\w+);", match => match.Groups["type"].Value);

    public static Dictionary<string, double> Constants { get; } = Find(
        @"^(#define (?!LK_VERSION_)(?<name>\w+)| +(?<name>\w+) =) (?<value>-?\d[\d.e-]*),?$",
        match => double.Parse(match.Groups["value"].Value, CultureInfo.InvariantCulture));

    static string Read(string name)
    {
        using StreamReader header = new(typeof(Headers).Assembly.GetManifestResourceStream(name)!);
        return header.ReadToEnd();
    }

    static Dictionary<string, T> Find<T>(string pattern, Func<Match, T> parse) =>
        Regex.Matches(Code, pattern, RegexOptions.Multiline)
            .ToDictionary(match => match.Groups["name"].Value, parse);

    static CFunction Function(Match match) =>
        new(Type(match.Groups["type"].Value), Variables(match, ','));

    static CVariable[] Variables(Match match, char separator) =>
    [
        .. match.Groups["list"].Value.Split(separator, StringSplitOptions.TrimEntries)
            .Where(text => text is not ("" or "void"))
            .Select(Variable),
    ];

    static CVariable Variable(string text)
    {
        GroupCollection parts = Regex.Match(text, @"^(.*[ *])(\w+)(?:\[(\d+)\])?$").Groups;
        int? length = parts[3].Success ? int.Parse(parts[3].Value) : null;
        return new CVariable(Type(parts[1].Value), parts[2].Value, length);
    }

    static CType Type(string text) => new(
        Regex.Replace(text, @"\bconst\b|\bstruct\b|\*", "").Trim(),
        text.Count('*'),
        text.StartsWith("const "));
}
