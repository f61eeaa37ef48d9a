"""The columns of a released Parquet file. Types are explicit, so that a column of nulls keeps its type."""

import pyarrow as pa

from schemas.tables import LETTERS

RELEASE = pa.schema(
    {
        "id": pa.string(),
        "question": pa.string(),
        "options": pa.struct(dict.fromkeys(LETTERS, pa.string())),
        "correct_key": pa.string(),
        "domain": pa.string(),
        "subdomain": pa.string(),
        "level": pa.string(),
        "length_tier": pa.string(),
        "source": pa.list_(pa.struct({"name": pa.string(), "url": pa.string()})),
        "language": pa.string(),
        "provenance": pa.struct({"document": pa.string(), "page": pa.int32(), "key_basis": pa.string()}),
    }
)

KAZMMLU = pa.schema(
    dict.fromkeys(
        (
            *("ID", "Source", "Group", "Subject", "Level", "Question"),
            *(f"Option {letter}" for letter in LETTERS),
            *("Answer Key", "Subset", "Split", "Language"),
        ),
        pa.string(),
    )
)
