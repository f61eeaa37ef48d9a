"""Turn each item's copies into one released row, with its options shuffled and its provenance merged."""

import polars as pl

from pipeline.project import Project
from pipeline.release.configs import name_groups
from pipeline.release.privacy import clean_file_name, clean_urls
from pipeline.tables.groups import add_columns, find_length_tier
from pipeline.tables.shuffle import shuffle_options
from schemas.tables import LETTERS

# The columns of a copy that a released row is made from.
SHOWN = (
    *("item_id", "question", "options", "answer", "key_evidence", "key_basis"),
    *("domain", "subdomain", "level", "language", "document", "page", "split"),
)
# Of a released row.
OPTIONS = [pl.col("options").struct.field(letter) for letter in LETTERS]
OPTION_LIST = pl.concat_list(OPTIONS).list.drop_nulls()
KEY_POSITION = pl.col("correct_key").replace_strict(list(LETTERS), range(len(LETTERS)), return_dtype=pl.Int32)
RIGHT_OPTION = pl.coalesce(
    pl.when(pl.col("correct_key") == letter).then(option) for letter, option in zip(LETTERS, OPTIONS, strict=True)
)


def tabulate_release(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """The release's columns, plus `split` and `config`, in order of id."""
    order = copies.select("item_id", "chosen").with_row_index().filter("chosen").sort("item_id")["index"]
    items = add_columns(copies.select(SHOWN)[order], _merge_sources(copies, project), "item_id")
    items = shuffle_options(items, project.profile, project.settings.seed)
    options = [pl.col("options").list.get(index, null_on_oob=True).alias(name) for index, name in enumerate(LETTERS)]
    return items.select(
        pl.col("item_id").alias("id"),
        "question",
        pl.struct(options).alias("options"),
        pl.col("answer").replace_strict(dict(enumerate(LETTERS)), return_dtype=pl.String).alias("correct_key"),
        "domain",
        "subdomain",
        "level",
        find_length_tier(project.profile).alias("length_tier"),
        pl.col("sources").alias("source"),
        "language",
        pl.struct(clean_file_name(pl.col("document")), "page", "key_basis").alias("provenance"),
        "split",
        name_groups(items, project.profile.config_by).alias("config"),
    )


def list_homepages(project: Project) -> dict[str, str | None]:
    """Each source's homepage, as it may be published."""
    sources = project.settings.sources
    homepages = clean_urls(pl.Series([source.homepage for source in sources], dtype=pl.String))
    return {source.name: homepage for source, homepage in zip(sources, homepages, strict=True)}


def _merge_sources(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Where each item was found, beginning with the copy whose wording is released."""
    homepage = pl.col("source").replace_strict(list_homepages(project), return_dtype=pl.String)
    places = copies.select("item_id", "chosen", name="source", url=pl.coalesce(clean_urls(copies["url"]), homepage))
    places = places.sort(~pl.col("chosen"), "name", "url").unique(
        ["item_id", "name", "url"], keep="first", maintain_order=True
    )
    return places.group_by("item_id").agg(sources=pl.struct("name", "url"))
