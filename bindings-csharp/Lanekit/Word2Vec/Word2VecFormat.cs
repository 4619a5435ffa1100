namespace Lanekit;

/// <summary>The layout of a vector file: <c>LkWord2VecFormat</c>.</summary>
public enum Word2VecFormat
{
    /// <summary>The line <c>words size</c>, then a line with each word and its numbers.</summary>
    Text = 0,

    /// <summary>The same first line, then each word, a space and little-endian floats.</summary>
    Binary = 1,

    /// <summary>Text without the first line, as GloVe writes it.</summary>
    Headerless = 2,
}
