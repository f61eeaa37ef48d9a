"""All SQL for state/annotation.sqlite, which holds assignments, votes and decisions.

A `copy` is the lasting id of one source row (see pipeline/identity).
Code outside this package gets typed rows or tables, and writes no SQL.
"""
