"""Take a subject and a level from the names of a file and its folders, for rows that have no subject."""

from pathlib import Path

import polars as pl

from normalization.labels import Labeller


def label_by_path(frame: pl.DataFrame, file: Path, root: Path, labeller: Labeller) -> pl.DataFrame:
    """`root` is the source's `path`. Of the folders above it, only the one that holds a single file counts.

    Where no name is a known subject, the folders inside `root` stand as the subject, for a person to map.
    """
    if "subject" in frame and not frame["subject"].has_nulls():
        return frame
    inside = [] if file == root else list(file.relative_to(root).parent.parts)
    names = [(root.parent if file == root else root).name, *inside, file.stem]
    # Together first, since "Urdu / Grammar" says what neither part does alone. Then the nearest name to the file.
    readings = [" / ".join([*inside, file.stem]), *reversed(names)]
    known = (text for text in readings if labeller.find_subdomain(text) or labeller.is_excluded(text))
    subject = next(known, " / ".join(inside) or None)
    level = next((text for text in readings if labeller.find_level(text)), None)
    own = {name: pl.col(name) if name in frame else pl.lit(None, pl.String) for name in ("subject", "level")}
    return frame.with_columns(
        subject=own["subject"].fill_null(pl.lit(subject, pl.String)),
        level=pl.coalesce(own["level"], pl.when(own["subject"].is_null()).then(pl.lit(level, pl.String))),
    )
