"""The factorization machine's whole jobs on the clicks: beside xLearn, from pandas, and capped."""
