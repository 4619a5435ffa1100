using System.Reflection;
using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Api;

/// <summary>What the generated declarations promise, besides matching the headers.</summary>
static class NativeMethodsTests
{
    public static void Test()
    {
        Check(typeof(NativeMethods).Assembly.IsDefined(typeof(DisableRuntimeMarshallingAttribute)));
        foreach (MethodInfo method in typeof(NativeMethods).GetMethods())
        {
            CheckSizeNeedsUnsafeCode(method);
        }
    }

    /// <summary>
    /// Safe code cannot pass a variable with a size, which could be too great. A tensor has its own
    /// extents, and only unsafe code can make one.
    /// </summary>
    static void CheckSizeNeedsUnsafeCode(MethodInfo method)
    {
        Type[] types = [.. method.GetParameters().Select(parameter => parameter.ParameterType)];
        bool hasVariable = types.Any(it => it.IsByRef && it.GetElementType() != typeof(LkTensor));
        bool sizesVariable = hasVariable && types.Contains(typeof(nuint));
        Check(!sizesVariable || types.Any(type => type.IsPointer), $"{method.Name}: no pointer");
    }
}
