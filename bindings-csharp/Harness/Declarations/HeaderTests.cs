using System.Reflection;
using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Declarations;

/// <summary>Lanekit.Native declares what the headers do: no more, no less, and alike.</summary>
static class HeaderTests
{
    static readonly Dictionary<string, Type> Scalars = new()
    {
        ["void"] = typeof(void), ["char"] = typeof(byte), ["size_t"] = typeof(nuint),
        ["int8_t"] = typeof(sbyte), ["uint8_t"] = typeof(byte), ["uint16_t"] = typeof(ushort),
        ["int"] = typeof(int), ["int32_t"] = typeof(int), ["uint32_t"] = typeof(uint),
        ["int64_t"] = typeof(long), ["uint64_t"] = typeof(ulong),
        ["unsigned long long"] = typeof(ulong), ["SimdBool"] = typeof(int),
        ["float"] = typeof(float), ["double"] = typeof(double),
    };

    /// <summary>The enums that the API shares, and the prefix that their members drop.</summary>
    static readonly Dictionary<string, (Type Type, string Prefix)> SharedEnums = new()
    {
        ["LkStatus"] = (typeof(LanekitStatus), "LK_"),
        ["LkActivation"] = (typeof(Activation), "LK_"),
        ["LkWeightLayout"] = (typeof(WeightLayout), "LK_"),
        ["LkWeightStorage"] = (typeof(WeightStorage), "LK_STORE_"),
        ["LkWord2VecFormat"] = (typeof(Word2VecFormat), "LK_WORD2VEC_"),
    };

    public static void Test()
    {
        Assembly library = typeof(NativeMethods).Assembly;
        Check(library.IsDefined(typeof(DisableRuntimeMarshallingAttribute)));
        MethodInfo[] methods = typeof(NativeMethods).GetMethods(
            BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly);
        CheckSame("functions", methods.Select(method => method.Name), Headers.Functions.Keys);
        foreach (MethodInfo method in methods)
        {
            CheckFunction(method, Headers.Functions[method.Name]);
            CheckSizeNeedsUnsafeCode(method);
        }
        foreach (var (name, fields) in Headers.Structs)
        {
            CheckStruct(TypeNamed(name), fields);
        }
        CheckConstants();
    }

    static void CheckSame(string subject, IEnumerable<string> ours, IEnumerable<string> theirs)
    {
        string extra = string.Join(", ", ours.Except(theirs));
        string missing = string.Join(", ", theirs.Except(ours));
        Check(ours.Any() && extra + missing == "",
            $"{subject}: only in C# [{extra}], only in C [{missing}]");
    }

    /// <summary>A name without the differences between the two languages' styles.</summary>
    static string Plain(string name) => name.Replace("_", "").ToLowerInvariant();

    static Type TypeNamed(string name) =>
        Scalars.GetValueOrDefault(name)
        ?? SharedEnums.GetValueOrDefault(name).Type
        ?? typeof(NativeMethods).Assembly.GetType($"Lanekit.Native.{name}", throwOnError: true)!;

    static bool Matches(Type ours, CType theirs)
    {
        if (theirs.Pointers > 0)
        {
            return ours.IsPointer && Matches(ours.GetElementType()!, Pointee(theirs));
        }
        if (!Headers.FunctionTypes.TryGetValue(theirs.Name, out CFunction? function))
        {
            return ours == TypeNamed(theirs.Name);
        }
        return ours.IsUnmanagedFunctionPointer
            && Matches(ours.GetFunctionPointerReturnType(), function.Result)
            && ours.GetFunctionPointerParameterTypes() is var parameters
            && parameters.Length == function.Parameters.Length
            && parameters.Zip(function.Parameters).All(p => Matches(p.First, p.Second.Type));
    }

    static CType Pointee(CType pointer) => pointer with { Pointers = pointer.Pointers - 1 };

    /// <summary>A parameter or a result may also have one of three marshalled forms.</summary>
    static bool Matches(ParameterInfo ours, CType theirs, LibraryImportAttribute import)
    {
        Type type = ours.ParameterType;
        if (type == typeof(bool))
        {
            return theirs is ("SimdBool", 0, _)
                && ours.GetCustomAttribute<MarshalAsAttribute>()?.Value == UnmanagedType.Bool;
        }
        if (type == typeof(string))
        {
            // The marshaller would free a result, which the library owns.
            return theirs is ("char", 1, true) && ours.Position >= 0
                && import.StringMarshalling == StringMarshalling.Utf8;
        }
        return type.IsByRef
            ? theirs.Pointers > 0 && ours.IsIn == theirs.IsConst
                && Matches(type.GetElementType()!, Pointee(theirs))
            : Matches(type, theirs);
    }

    static void CheckFunction(MethodInfo ours, CFunction theirs)
    {
        var import = ours.GetCustomAttribute<LibraryImportAttribute>();
        Check(import is { LibraryName: LibraryName, EntryPoint: null }, $"{ours.Name}: the import");
        Check(Matches(ours.ReturnParameter, theirs.Result, import!),
            $"{ours.Name} returns {ours.ReturnType}, but {theirs.Result} in C");
        ParameterInfo[] parameters = ours.GetParameters();
        Check(parameters.Length == theirs.Parameters.Length, $"{ours.Name}: the parameter count");
        foreach (var (got, want) in parameters.Zip(theirs.Parameters))
        {
            Check(got.Name == want.Name && Matches(got, want.Type, import!),
                $"{ours.Name}: parameter {got.Position} is {got}, but {want} in C");
        }
    }

    /// <summary>Safe code cannot pass a variable with a size, which could be too great.</summary>
    static void CheckSizeNeedsUnsafeCode(MethodInfo method)
    {
        Type[] types = [.. method.GetParameters().Select(parameter => parameter.ParameterType)];
        bool sizesVariable = types.Any(type => type.IsByRef) && types.Contains(typeof(nuint));
        Check(!sizesVariable || types.Any(type => type.IsPointer), $"{method.Name}: no pointer");
    }

    /// <summary>The fields are alike, and lie where C's rules of alignment put them.</summary>
    static void CheckStruct(Type ours, CVariable[] theirs)
    {
        FieldInfo[] fields = ours.GetFields();
        Check(fields.Length == theirs.Length, $"{ours.Name}: the field count");
        var (size, _, offsets) = LayOut(theirs);
        foreach (var (got, want, offset) in fields.Zip(theirs, offsets))
        {
            Check(Plain(got.Name) == Plain(want.Name) && Matches(got, want),
                $"{ours.Name} has {got}, but {want} in C");
            Check(Marshal.OffsetOf(ours, got.Name) == offset, $"{ours.Name}.{got.Name}: offset");
        }
        Check(RuntimeHelpers.SizeOf(ours.TypeHandle) == Math.Max(size, 1), $"{ours.Name}: size");
    }

    static bool Matches(FieldInfo ours, CVariable theirs)
    {
        if (theirs.Length is not int length)
        {
            return Matches(ours.FieldType, theirs.Type);
        }
        // A fixed buffer cannot hold pointers, so they are an inline array of nint.
        return theirs.Type.Pointers > 0
            ? ours.FieldType.GetCustomAttribute<InlineArrayAttribute>()?.Length == length
                && RuntimeHelpers.SizeOf(ours.FieldType.TypeHandle) == length * nint.Size
            : ours.GetCustomAttribute<FixedBufferAttribute>() is { } buffer
                && buffer.Length == length && Matches(buffer.ElementType, theirs.Type);
    }

    static (int Size, int Alignment, List<int> Offsets) LayOut(CVariable[] fields)
    {
        int end = 0, greatest = 1;
        List<int> offsets = [];
        foreach (CVariable field in fields)
        {
            var (size, alignment) = Measure(field.Type);
            offsets.Add(RoundUp(end, alignment));
            end = offsets[^1] + size * (field.Length ?? 1);
            greatest = Math.Max(greatest, alignment);
        }
        return (RoundUp(end, greatest), greatest, offsets);
    }

    static int RoundUp(int size, int alignment) => (size + alignment - 1) / alignment * alignment;

    static (int Size, int Alignment) Measure(CType type)
    {
        if (type.Pointers > 0 || Headers.FunctionTypes.ContainsKey(type.Name))
        {
            return (nint.Size, nint.Size);
        }
        if (Headers.Structs.TryGetValue(type.Name, out CVariable[]? fields))
        {
            var layout = LayOut(fields);
            return (layout.Size, layout.Alignment);
        }
        int size = Marshal.SizeOf(Scalars[Headers.Enums.GetValueOrDefault(type.Name, type.Name)]);
        return (size, size);
    }

    static void CheckConstants()
    {
        var ours = ConstantsOf(typeof(NativeMethods), "");
        foreach (var (name, integer) in Headers.Enums.Where(pair => pair.Key != "SimdBool"))
        {
            Type type = TypeNamed(name);
            Check(type.GetEnumUnderlyingType() == Scalars[integer], $"{name}: the integer type");
            ours = ours.Concat(ConstantsOf(type, SharedEnums.GetValueOrDefault(name).Prefix));
        }
        CheckSame("constants", ours, Headers.Constants.Select(c => $"{Plain(c.Key)} = {c.Value}"));
    }

    static IEnumerable<string> ConstantsOf(Type type, string? prefix) =>
        from field in type.GetFields()
        where field.IsLiteral && field.FieldType != typeof(string)
        select $"{Plain(prefix + field.Name)} = {Convert.ToDouble(field.GetRawConstantValue())}";
}
