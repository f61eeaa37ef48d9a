"""Write tables and numbers as LaTeX that needs only booktabs, and that fits a two-column ACL page."""

import re
from collections.abc import Iterator, Mapping, Sequence

from anyascii import anyascii

from pipeline.paper.table import Cell, Table

SPECIAL = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    # At the start of a row, these would be read as arguments of the line break before them.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
# The letters that pdfLaTeX can set with no further package.
SETTABLE = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿčČšŠžŽğĞıİşŞ]*")
NATIVE_NAME = r"\providecommand{\NativeName}[2]{#2}% Redefine it as #1 to print names in their own script."

# Widths in characters of \small type, with some to spare. The gap between two columns takes two.
COLUMN, PAGE, GAP = 50, 104, 2
EM_PER_CHARACTER = 0.5
WIDEST_TEXT, LINES_ON_A_PAGE = 42, 52
# A heading up to this long stays on one line.
SHORT_HEADING = 10


def escape(text: str) -> str:
    """The text as LaTeX that prints just that text. Another script also gets a spelling in Latin letters."""
    plain = " ".join("".join(letter for letter in text if letter.isprintable() or letter.isspace()).split())
    if SETTABLE.fullmatch(plain):
        return "".join(SPECIAL.get(sign, sign) for sign in plain).replace("--", "-{}-")
    own = "".join(SPECIAL.get(sign, sign) for sign in plain)
    return rf"\NativeName{{{own}}}{{{escape(anyascii(plain))}}}"


def format_numbers(numbers: Mapping[str, Cell], decimals: Mapping[str, int]) -> str:
    """A `\\newcommand` for each number. `decimals` names those that need more than one."""
    lines = [rf"\newcommand{{\{name}}}{{{_show(value, decimals.get(name, 1))}}}" for name, value in numbers.items()]
    return "\n".join(
        ["% Written by imtihan paper. Write \\NumItems{} to keep the space after a number.", NATIVE_NAME, *lines, ""]
    )


def format_table(table: Table) -> str:
    """One float, or several if the table is too wide or too long for a page."""
    widths = [_measure(table, column) for column in range(len(table.header))]
    parts = [(columns, rows) for columns in _split_columns(widths) for rows in _split_rows(table, columns)]
    floats = []
    for number, (columns, rows) in enumerate(parts):
        kind = "table" if sum(widths[column] + GAP for column in columns) <= COLUMN else "table*"
        caption = escape(table.caption) + (f" Part {number + 1} of {len(parts)}." if len(parts) > 1 else "")
        label = f"tab:{table.name}" + (f"-{number + 1}" if number else "")
        lines = [rf"\begin{{{kind}}}[tp]", r"\centering\small\setlength{\tabcolsep}{4pt}"]
        lines += [*_write_tabular(table, columns, rows, widths), rf"\caption{{{caption}}}\label{{{label}}}"]
        floats.append("\n".join([*lines, rf"\end{{{kind}}}", ""]))
    return "\n".join([NATIVE_NAME, *floats])


def _write_tabular(table: Table, columns: list[int], rows: range, widths: list[int]) -> Iterator[str]:
    def write_cell(cell: Cell, column: int) -> str:
        shown = _show(cell, table.decimals)
        if not isinstance(cell, str) or len(cell) <= widths[column]:
            return shown
        side = r"\raggedright" if table.is_text(column) else r"\raggedleft"
        # A long name with no space in it may break after any of its signs.
        breakable = re.sub(r"(\\_|[/.-])(?=\w)", r"\1\\allowbreak{}", shown)
        return rf"\parbox[b]{{{widths[column] * EM_PER_CHARACTER:g}em}}{{{side}\strut {breakable}\strut}}"

    def write_row(row: Sequence[Cell]) -> str:
        return " & ".join(write_cell(row[column], column) for column in columns) + r" \\"

    yield rf"\begin{{tabular}}{{@{{}}{''.join('l' if table.is_text(column) else 'r' for column in columns)}@{{}}}}"
    yield from (r"\toprule", write_row(table.header), r"\midrule")
    yield from (write_row(table.rows[row]) for row in rows)
    if table.footer and rows.stop == len(table.rows):
        yield from (r"\midrule", *map(write_row, table.footer))
    yield from (r"\bottomrule", r"\end{tabular}")


def _show(cell: Cell, decimals: int) -> str:
    if cell is None:
        return "--"
    if isinstance(cell, str):
        return escape(cell)
    return (f"{cell:,}" if isinstance(cell, int) else f"{cell:.{decimals}f}").replace(",", "{,}")


def _measure(table: Table, column: int) -> int:
    """The column's width. Its heading may take several lines, and so may a long text."""
    cells = [row[column] for row in (*table.rows, *table.footer)]
    sizes = [len(cell if isinstance(cell, str) else _show(cell, table.decimals).replace("{,}", ",")) for cell in cells]
    words = [len(word) + 2 for word in re.split(r"[\s/.-]+", table.header[column])]
    heading = len(table.header[column])
    return min(WIDEST_TEXT, max(*sizes, *words, heading if heading <= SHORT_HEADING else heading // 3))


def _split_columns(widths: list[int]) -> list[list[int]]:
    """Groups of columns that fit the page. Each begins with the first column."""
    groups = [[0]]
    for column in range(1, len(widths)):
        if sum(widths[other] + GAP for other in (*groups[-1], column)) > PAGE:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _split_rows(table: Table, columns: list[int]) -> Iterator[range]:
    start = lines = 0
    for number, row in enumerate(table.rows):
        height = 1 + max(len(str(row[column])) for column in columns) // WIDEST_TEXT
        if lines + height > LINES_ON_A_PAGE and number > start:
            yield range(start, number)
            start, lines = number, 0
        lines += height
    yield range(start, len(table.rows))
