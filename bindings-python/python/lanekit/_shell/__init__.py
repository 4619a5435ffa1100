"""The command `lanekit`. It needs only numpy.

main        runs a command, and turns its end into a status
arguments   the flags
train       `lanekit ffm train`, whose settings come from `settings`
predict     `lanekit ffm predict`
files       the checks of the paths, before any work, and stdout as a path
messages    an error as one line in the shell's terms
csv_data    chooses the features, the labels and the weights among a CSV file's columns
csv_header  finds columns by their names
csv_labels  checks the labels and the weights
csv_column  reads a column's texts as numbers or categories
csv_file    reads a CSV file into columns of texts
"""
