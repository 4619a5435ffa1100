"""The workloads. For each group of rows, a function of one of these modules lists them."""
