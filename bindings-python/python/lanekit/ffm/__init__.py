"""The factorization machine for tables: `lanekit.FFMClassifier`, `FFMRegressor` and the shell's.

_estimators   scikit-learn's interface
_model        a native model with its encoding and its labels, which needs only numpy
_attachment   saves and loads the encoding and the labels
_encoding     turns a table into examples
_sparse       turns a sparse matrix into examples
_schema       matches columns by name, and gives them fields
_tables       reads the columns of pandas, polars and numpy in one way
_values       the number or the category that one value stands for
"""
