"""What the comparisons of whole gensim scripts share."""
