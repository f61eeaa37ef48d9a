"""The layouts of the tables that travel between stages."""

from collections.abc import Mapping

import polars as pl

LETTERS = "ABCDE"
# The `key_evidence` of a key that only the source's setting gives.
FIRST_IS_KEY = 'the setting answer = "first"'


def lay_out(columns: Mapping[str, pl.DataType | type[pl.DataType]]) -> pl.Schema:
    """`pl.Schema`, typed so that plain and nested column types can be mixed."""
    return pl.Schema(columns)


# One row for each copy of a question. Stages add to these columns:
#   labels:       domain, subdomain; `level` becomes one of the profile's levels or null; `language` is filled
#   exact dedup:  lasting_id (see pipeline/identity), item_id (the `id` of the oldest copy),
#                 merged_by (a Reason; null on the oldest copy)
#   consensus:    key_basis
# Copies stay in the table after they are grouped, because a vote belongs to the copy that was shown.
ITEMS = lay_out(
    {
        "id": pl.String,  # "source:source_id"
        "source": pl.String,
        "source_id": pl.String,
        "digest": pl.String,  # of the raw question and options, before any cleaning
        "question": pl.String,  # a passage comes first, followed by an empty line
        "options": pl.List(pl.String),
        # The labels that the source printed and its reader took off, one for each option. Cleaning empties it.
        "option_labels": pl.List(pl.String),
        "marked": pl.List(pl.Int32),  # every position that the source marks as right; -1 for one that is no option
        "answer": pl.Int32,  # the right option's position, if exactly one real option is marked
        "key_evidence": pl.String,  # in words, what in a document gave the key
        "verify": pl.Boolean,  # the source's key counts only once annotators confirm it
        "subject": pl.String,
        "level": pl.String,
        "language": pl.String,
        "url": pl.String,
        "document": pl.String,  # a file's name, never its path
        "page": pl.Int32,
        "page_shows_key": pl.Boolean,  # its page bears the key of any question, so annotators must not see it
        "number": pl.String,  # as printed
        "needs_figure": pl.Boolean,
        "location": pl.String,  # for people, such as "bank.csv, line 12"
    }
)

# One row for each PDF that collect found.
DOCUMENTS = pl.Schema(
    {
        "source": pl.String,
        "sha256": pl.String,
        "path": pl.String,  # relative to the project
        "document": pl.String,
        "url": pl.String,
        "subject": pl.String,  # a hint from the path or the link's text
        "level": pl.String,
    }
)

LEDGER = pl.Schema(dict.fromkeys(("source", "source_id", "item_id", "outcome", "stage", "reason", "detail"), pl.String))

# Pairs of items that may be duplicates, likeliest first.
REVIEW = pl.Schema({"a": pl.String, "b": pl.String, "score": pl.Float64})

# Items that models' opinions speak against, the most doubtful first. `score` is the estimated chance of a fault.
DOUBTS = pl.Schema({"id": pl.String, "reason": pl.String, "score": pl.Float64})

# A reviewer's word on two copies.
PAIR_DECISIONS = pl.Schema({"a": pl.String, "b": pl.String, "same": pl.Boolean})

# What one named rule did to one field: "question", or an option's letter.
CHANGES = pl.Schema(dict.fromkeys(("id", "field", "rule", "before", "after"), pl.String))
