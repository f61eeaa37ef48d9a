"""Write a release's files. The same items always give the same bytes."""

from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import yaml

from pipeline.files import digest_path, write_json
from pipeline.project import Project
from schemas.release_table import RELEASE


def write_release(items: pl.DataFrame, project: Project, folder: Path) -> None:
    files: dict[str, dict[str, str]] = {}
    for (config, split), part in sorted(items.partition_by("config", "split", as_dict=True).items()):
        name = files.setdefault(config, {})[split] = f"data/{config}/{split}.parquet"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        table = part.select(RELEASE.names).to_arrow().cast(RELEASE).combine_chunks()
        pq.write_table(table, folder / name, compression="zstd")
    everything = {split: f"data/*/{split}.parquet" for split in sorted(items["split"].unique())}
    configs = [
        {"config_name": name, "data_files": [{"split": split, "path": path} for split, path in splits.items()]}
        for name, splits in ({"all": everything} | files).items()
    ]
    front = yaml.safe_dump({"license": project.settings.license, "configs": configs}, allow_unicode=True)
    (folder / "README.md").write_text(f"---\n{front}---\n", encoding="utf-8")
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    write_json(folder / "manifest.json", {"files": {p.relative_to(folder).as_posix(): digest_path(p) for p in paths}})
