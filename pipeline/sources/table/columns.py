"""Take each part of a question from its column. Keys are left as written, for `key_columns` to read."""

import json
import re
from collections.abc import Sequence

import polars as pl

from normalization.grammar.option_labels import LabelGrammar
from pipeline.sources.disk import stack
from pipeline.sources.rows import FOUND, REMARK, hold_rows, make_column
from pipeline.sources.signs import SINGLED
from pipeline.sources.table.column_names import list_names, list_noes, pick
from pipeline.sources.table.guessing import guess_separator
from pipeline.sources.table.key_columns import KEY_ROLES
from pipeline.sources.table.layout import ANSWER_ROLES, Layout, find_layout
from pipeline.sources.table.option_cells import PART, BadCell, CellOptions, OptionReader
from pipeline.sources.table.settings import TableSource
from pipeline.sources.table.sheet import Block, Sheet, Unreadable, sample_cells, spell
from pipeline.sources.table.translations import Translations
from pipeline.sources.table.unused import suggest_key_columns
from schemas.errors import FileError
from schemas.ledger import Reason

# A fault in one of these costs the row. Elsewhere it costs the value.
VITAL = ("id", "question", "passage", "options", *ANSWER_ROLES)
PICTURE_TAG = re.compile(r"<(?:svg|img)\s", re.IGNORECASE)
COLUMNS = {"row": pl.UInt32, "labels": pl.String} | {
    name: FOUND[name]
    for name in ("source_id", "question", "options", "marked", "needs_figure", "document", "reason", "detail")
}


def read_sheet(sheet: Sheet, name: str, source: TableSource, grammar: LabelGrammar) -> list[pl.DataFrame]:
    """The rows of one sheet: one frame, or one for each language if its columns are by language."""
    translations, samples = Translations(grammar.profile), sample_cells(sheet.blocks)
    stems = [source.columns.question] if source.columns.question else list_names("question", grammar.profile.words)
    plain = pick(samples, stems)
    named = [] if plain else [each for each in samples if pick(translations.part_name(each)[:1], stems)]
    codes = translations.list_languages(named, (cell for each in plain or samples for cell in samples[each][:1]))
    if not codes or (not plain and not named and not any(isinstance(cells[0], dict) for cells in samples.values())):
        return [_read_version(sheet, name, source, grammar)]
    if source.language and source.language not in codes:
        raise FileError(f"its questions are in {' and '.join(codes)}, and not in the source's language.")
    frames = []
    for code in [source.language] if source.language else codes:
        frame = _read_version(translations.pick_sheet(sheet, code), name, source, grammar)
        own_id = pl.col("source_id") + f"#{code}"
        frames.append(
            frame.with_columns(source_id=own_id, language=pl.lit(code), location=pl.col("location") + f" ({code})")
        )
    return frames


def _read_version(sheet: Sheet, name: str, source: TableSource, grammar: LabelGrammar) -> pl.DataFrame:
    frames, faults, remarks = [pl.DataFrame(schema=COLUMNS)], dict(sheet.faults), [sheet.remark]
    if samples := sample_cells(sheet.blocks):
        layout = find_layout(list(samples), source.columns, grammar, samples)
        is_given = "option_separator" in source.model_fields_set or "options" not in layout.roles
        separator = None if is_given else guess_separator(samples[layout.roles["options"][0]])
        options = OptionReader(grammar, separator or source.option_separator)
        frames += [BlockReader(block, layout, options).read() for block in sheet.blocks]
        remarks += [_describe_guesses(layout), suggest_key_columns(sheet.blocks, frames[1:], layout, grammar, source)]
    else:
        faults |= {row: Unreadable("it is empty.") for block in sheet.blocks for row in block.numbers}
    frame, row = stack([*frames, _tabulate_faults(faults)]), pl.col("row")
    if not frame["row"].is_sorted():
        frame = frame.sort("row")
    if hidden := frame["row"].is_in(sheet.hidden).sum():
        frame = hold_rows(frame, Reason.HIDDEN_ROW, pl.when(row.is_in(sheet.hidden)).then(pl.lit("it is hidden.")))
        remarks.append(f"has hidden rows, which are held ({hidden:,}); show them or delete them.")
    if sheet.singled:
        frame = frame.with_columns(
            row.replace_strict(sheet.singled, default=None, return_dtype=pl.Int32).alias(SINGLED)
        )
    if said := " ".join(f"{name} {remark}" for remark in remarks if remark):
        frame = frame.with_columns(pl.lit(said).alias(REMARK))
    return frame.with_columns(
        location=f"{name}, {sheet.unit} " + row.cast(pl.String),
        document=pl.col("document").fill_null(name.rpartition("/")[2]),
        needs_figure=pl.col("needs_figure") | row.is_in(sheet.pictured),
    ).drop("row")


def _describe_guesses(layout: Layout) -> str | None:
    pairs = ", ".join(f"{role} = {json.dumps(layout.roles[role][0], ensure_ascii=False)}" for role in layout.guessed)
    return f"has unusual names, and was read as with columns = {{ {pairs} }}; check that." if pairs else None


def _tabulate_faults(faults: dict[int, Unreadable]) -> pl.DataFrame:
    rows = [(row, fault.reason.value, fault.cause) for row, fault in faults.items()]
    return pl.DataFrame(rows, {name: COLUMNS[name] for name in ("row", "reason", "detail")}, orient="row")


class BlockReader:
    """Reads the rows of one block by a layout."""

    def __init__(self, block: Block, layout: Layout, options: OptionReader) -> None:
        self.block, self.layout, self.options = block, layout, options
        self.height = len(block.numbers)
        self.faults: dict[int, Unreadable] = {}

    def read(self) -> pl.DataFrame:
        """A row for each of the block's, with a `reason` where a cell that it needs cannot be read."""
        roles = self.layout.roles
        texts = {role: self._read_role(role, roles[role]) for role in roles if role not in ("options", *KEY_ROLES)}
        for role in roles.keys() & KEY_ROLES:
            for place, name in enumerate(roles[role]):
                texts[f"{role} {place} {name}"] = _blank_to_null(pl.lit(self._read_texts(name, role))).str.strip_chars()
        tidy = {
            # pandas saves the id 12 as 12.0 once any id is missing.
            "id": lambda text: (
                pl.when(text.str.ends_with(".0").all()).then(text.str.strip_suffix(".0")).otherwise(text)
            ),
            # Neither may carry a local path into the release.
            "url": lambda text: pl.when(text.str.contains(r"^\s*https?://")).then(text),
            "document": lambda text: text.str.extract(r"([^/\\]+)$"),
            "page": lambda text: text.str.strip_chars().cast(pl.Int32, strict=False),
            "needs_figure": lambda text: ~text.str.strip_chars().str.to_lowercase().is_in(list_noes()),
        }
        columns = {("source_id" if role == "id" else role): tidy.get(role, _keep)(text) for role, text in texts.items()}
        frame = self.block.numbers.to_frame("row").with_columns(**columns | self._read_options())
        if pictured := self._list_pictured():
            stated = pl.col("needs_figure") if "needs_figure" in frame else pl.lit(False)
            frame = frame.with_columns(needs_figure=stated | pl.any_horizontal(pictured))
        faults = _tabulate_faults({self.block.numbers[place]: fault for place, fault in self.faults.items()})
        frame = frame.join(faults, on="row", how="left", maintain_order="left")
        lacking = pl.col("reason").is_null() & pl.col("question").is_null() & pl.col("options").is_null()
        return frame.with_columns(
            reason=pl.when(lacking).then(pl.lit(Unreadable.reason.value)).otherwise("reason"),
            detail=pl.when(lacking).then(pl.lit("it has neither a question nor options.")).otherwise("detail"),
        )

    def _list_pictured(self) -> list[pl.Expr]:
        """For each unread column that goes with the stem, such as "questionHTML", which rows have a picture in it."""
        stems, used = tuple(self.layout.roles.get("question", ())), self.layout.used
        return [
            pl.lit(pl.Series([isinstance(cell, str) and bool(PICTURE_TAG.search(cell)) for cell in cells]))
            for name, cells in self.block.columns.items()
            if name.startswith(stems) and name not in used
        ]

    def _blame(self, place: int, name: str, fault: Unreadable) -> None:
        self.faults.setdefault(place, Unreadable(f'"{name}" {fault.cause}', fault.reason))

    def _read_role(self, role: str, names: Sequence[str]) -> pl.Expr:
        *first, last = (pl.lit(self._read_texts(name, role)) for name in names)
        return pl.coalesce(*map(_blank_to_null, first), last)

    def _read_texts(self, name: str, role: str) -> pl.Series:
        cells = self.block.columns.get(name)
        if cells is None:
            return pl.repeat(None, self.height, dtype=pl.String, eager=True)
        if isinstance(cells, pl.Series):
            if cells.dtype == pl.String:
                return cells
            cells = cells.to_list()
        texts = [cell if cell is None or type(cell) is str else _flatten(cell, role) for cell in cells]
        for place, text in enumerate(texts):
            if isinstance(text, Unreadable):
                texts[place] = None
                if role in VITAL:
                    self._blame(place, name, text)
        return pl.Series(texts, dtype=pl.String)

    def _read_inline(self) -> dict[str, pl.Expr]:
        """Part each question's cell into its stem and its options."""
        cells = self._read_texts(self.layout.roles["question"][0], "question").to_list()
        found = [self.options.inline.split(cell) if cell else None for cell in cells]
        for place in (place for place, each in enumerate(found) if cells[place] and not each):
            self._blame(place, self.layout.roles["question"][0], Unreadable("has no options with labels in sequence."))
        texts = {
            "question": [each.stem if each else cell for each, cell in zip(found, cells, strict=True)],
            "labels": [each and PART.join(each.labels) for each in found],
            f"answer 99 {self.layout.roles['question'][0]}": [each and (each.key or None) for each in found],
        }
        columns = {name: pl.lit(pl.Series(values, dtype=pl.String)) for name, values in texts.items() if any(values)}
        return columns | {"options": pl.lit(make_column("options", [each and each.options for each in found]))}

    def _read_right_and_wrong(self) -> dict[str, pl.Expr]:
        """The right option first, and then the wrong ones, of which a column may hold one or a list."""
        parts: list[pl.Expr] = []
        for name in self.layout.right_and_wrong:
            is_list = any(isinstance(cell, list | pl.Series) for cell in self.block.columns.get(name, [])[:1])
            if is_list and parts:
                parts.append(self._read_lists(name)["options"].fill_null([]))
            else:
                parts.append(pl.lit(self._read_texts(name, "options")))
        return {"options": pl.concat_list(parts), "marked": pl.lit([0], COLUMNS["marked"])}

    def _read_options(self) -> dict[str, pl.Expr]:
        if self.layout.is_inline:
            return self._read_inline()
        if self.layout.right_and_wrong:
            return self._read_right_and_wrong()
        found = [self._read_lists(name) for name in self.layout.roles.get("options", ()) if name in self.block.columns]
        if columns := self.layout.option_columns:
            # A header that skips a letter leaves a gap, so that the later keys keep their options.
            placed = dict(zip(self.options.place_labels(tuple(columns.values())), columns, strict=True))
            names = [placed.get(place, "") for place in range(max(placed) + 1)]
            cells = [pl.lit(self._read_texts(name, "options")) for name in names]
            labels = pl.lit(PART.join(columns.get(name, "") for name in names))
            filled = pl.any_horizontal(cell.is_not_null() for cell in cells)
            found.append({"options": pl.when(filled).then(pl.concat_list(cells)), "labels": labels})
        chosen = {name: pl.lit(None, COLUMNS[name]) for name in ("options", "labels", "marked")}
        for choice in reversed(found):
            present = choice["options"].is_not_null()
            chosen = {name: pl.when(present).then(choice.get(name)).otherwise(rest) for name, rest in chosen.items()}
        return found[0] if len(found) == 1 else chosen

    def _read_lists(self, name: str) -> dict[str, pl.Expr]:
        cells = self.block.columns[name]
        if isinstance(cells, pl.Series) and cells.dtype == pl.List(pl.String):
            return {"options": pl.lit(cells)}
        rows = []
        for place, cell in enumerate(cells):
            try:
                rows.append(self.options.read(cell))
            except BadCell as error:
                self._blame(place, name, error.fault)
                rows.append(CellOptions(None))
        return {
            "options": pl.lit(make_column("options", [row.texts for row in rows])),
            "labels": pl.lit(pl.Series([row.labels for row in rows], dtype=pl.String)),
            "marked": pl.lit(make_column("marked", [row.marked or None for row in rows])),
        }


def _keep(text: pl.Expr) -> pl.Expr:
    return text


def _blank_to_null(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.strip_chars() != "").then(text)


def _flatten(cell: object, role: str) -> str | Unreadable | None:
    if role == "needs_figure" and isinstance(cell, list | dict | bytes):
        return str(bool(cell))
    if role == "url" and isinstance(cell, list):  # A release's `source`: [{"name": ..., "url": ...}]
        urls = (entry.get("url") if isinstance(entry, dict) else entry for entry in cell)
        return next((url for url in urls if isinstance(url, str) and url.startswith("http")), None)
    if isinstance(cell, list) and (role in KEY_ROLES or len(cell) < 2):
        parts = [spell(entry) for entry in cell if entry is not None]
        fault = next((part for part in parts if isinstance(part, Unreadable)), None)
        return fault or PART.join(map(str, parts))
    return spell(cell)
