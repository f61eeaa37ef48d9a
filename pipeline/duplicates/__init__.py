"""Find the copies of a question: exact ones, variants, doubtful pairs, and copies whose answers differ.

Copies are judged on stem, options and answer text, never on a letter or on the stem alone. The steps are:

1. exact.py groups the copies that are the same letter for letter.
2. candidates.py picks the few pairs that are worth a close look, using the hashes of sketches.py.
3. pair_facts.py notes how such a pair differs, and judge.py decides: merge, review or apart. To learn why two rows
   merged, start with `TABLE` in judge.py. `imtihan explain` prints the `StemChange` that chose the rule.
4. fuzzy.py takes the rows in order and forms the groups.
5. rewordings.py offers more pairs for review: those with the same answer and some rare wording in common.
"""

from pipeline.duplicates.answers import find_conflicts, means_same
from pipeline.duplicates.exact import group_exact
from pipeline.duplicates.fuzzy import group_fuzzy, list_merges
from pipeline.duplicates.overlaps import find_overlaps
from pipeline.duplicates.rewordings import list_candidate_pairs

__all__ = [
    "find_conflicts",
    "find_overlaps",
    "group_exact",
    "group_fuzzy",
    "list_candidate_pairs",
    "list_merges",
    "means_same",
]
