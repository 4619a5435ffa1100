"""What the comparisons of whole word2vec training share."""
