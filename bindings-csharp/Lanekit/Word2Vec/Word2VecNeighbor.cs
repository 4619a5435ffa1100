namespace Lanekit;

/// <summary>A word near another.</summary>
/// <param name="Word">The word.</param>
/// <param name="Similarity">The cosine of the angle between the two vectors.</param>
public readonly record struct Word2VecNeighbor(string Word, float Similarity);
