"""Write a release's files. The same items always give the same bytes."""

from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.project import Project
from pipeline.release.card import Config, make_card
from pipeline.release.configs import EVERYTHING
from pipeline.release.kazmmlu import tabulate_kazmmlu
from pipeline.release.manifest import CARD, STATISTICS, write_manifest
from pipeline.release.statistics import Statistics
from pipeline.release.tasks import write_tasks
from pipeline.util.files import write_json
from schemas.release_table import KAZMMLU, RELEASE

SPLITS = ("test", "dev")
# The Hub's viewer reads a whole row group to show one row.
ROWS_IN_A_GROUP = 10_000


def write_release(items: pl.DataFrame, statistics: Statistics, project: Project, folder: Path) -> None:
    """Write the data, the tasks, the statistics, the card and the manifest into an empty folder."""
    configs = _write_configs(items.with_columns(folder="config"), RELEASE, folder / "data")
    if configs:
        # Named one by one: a pattern would also take in files that others add to the repository.
        paths = {split: [path for config in configs for path in config.paths.get(split, ())] for split in SPLITS}
        configs.insert(0, Config(EVERYTHING, RELEASE, {split: found for split, found in paths.items() if found}))
    if project.settings.release.kazmmlu_columns:
        configs += _write_configs(tabulate_kazmmlu(items, project.profile), KAZMMLU, folder / "kazmmlu")
    write_tasks(items, project, folder)
    write_json(folder / STATISTICS, statistics, durable=False)
    (folder / CARD).write_bytes(make_card(configs, statistics, project).encode())
    write_manifest(folder, items.height)


def _write_configs(items: pl.DataFrame, schema: pa.Schema, parent: Path) -> list[Config]:
    """A file for each `config` and `split` that has items, in the config's `folder`."""
    configs: dict[str, Config] = {}
    place, released = ("config", "folder", "split"), items.select(schema.names)
    parts = items.select(place).with_row_index().partition_by(place, as_dict=True)
    for name, folder, split in sorted(parts, key=lambda key: (key[0], SPLITS.index(key[2]))):
        path = parent / folder / f"{split}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        table = released[parts[name, folder, split]["index"]].to_arrow().cast(schema).combine_chunks()
        pq.write_table(table, path, compression="zstd", row_group_size=ROWS_IN_A_GROUP)
        configs.setdefault(name, Config(name, schema, {})).paths[split] = [path.relative_to(parent.parent).as_posix()]
    return list(configs.values())
