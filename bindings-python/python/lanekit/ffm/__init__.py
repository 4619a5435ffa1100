"""The factorization machine for tables: `lanekit.FFMClassifier`, `FFMRegressor` and the shell's.

_estimators   scikit-learn's interface
_model        a native model with its encoding and its labels, which needs only numpy
_encoding     turns a table or a sparse matrix into examples
_tables       reads the columns of pandas, polars and numpy in one way
"""
