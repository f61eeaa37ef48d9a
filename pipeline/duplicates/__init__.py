"""Find the copies of a question: exact ones, variants, doubtful pairs, and copies whose answers differ.

Copies are judged on stem, options and answer text, never on a letter or on the stem alone.
"""

from pipeline.duplicates.answers import find_conflicts, means_same
from pipeline.duplicates.exact import group_exact
from pipeline.duplicates.fuzzy import group_fuzzy

__all__ = ["find_conflicts", "group_exact", "group_fuzzy", "means_same"]
