using System.Runtime.InteropServices.Marshalling;

namespace Lanekit.Interop;

/// <summary>C strings, which are UTF-8.</summary>
internal static unsafe class NativeText
{
    public const string Rule = "must be valid UTF-16 without a null character";

    /// <summary>A copy of a string that the library owns.</summary>
    public static string Read(byte* text) => Utf8StringMarshaller.ConvertToManaged(text) ?? "";

    /// <summary>
    /// Whether a C string can hold this very text. A null character would cut it short, and half
    /// of a surrogate pair would be replaced; either would name another file or word.
    /// </summary>
    public static bool CanHold(ReadOnlySpan<char> text)
    {
        for (int i = 0; i < text.Length; i++)
        {
            if (i + 1 < text.Length && char.IsSurrogatePair(text[i], text[i + 1]))
            {
                i++;
            }
            else if (text[i] == '\0' || char.IsSurrogate(text[i]))
            {
                return false;
            }
        }
        return true;
    }
}
