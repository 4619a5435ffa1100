"""Softmax and element-wise arithmetic: their data, their float64 models and their peers."""
