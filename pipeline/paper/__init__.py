"""build/paper/: the tables, figures and headline numbers of a paper about the benchmark."""
