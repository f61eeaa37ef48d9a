"""Write build/paper/ anew from the last build and its evaluation runs."""

from importlib.util import find_spec

from pipeline.paper.dataset_tables import list_dataset_tables
from pipeline.paper.latex import escape, format_table
from pipeline.paper.material import gather_material
from pipeline.paper.numbers import write_numbers
from pipeline.paper.result_tables import list_result_tables
from pipeline.project import Project, lock_project
from pipeline.util.files import replacing_folder
from pipeline.util.terminal import phrase_count
from schemas.errors import UserError

PREAMBLE = r"""% Every table and figure on pages of ACL's size. Compile it in this folder: pdflatex preview.tex
\documentclass[11pt,a4paper,twocolumn]{article}
\usepackage[margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs,graphicx}
\extrafloats{1000}
\input{numbers}
\begin{document}
The benchmark has \NumItems{} items in \NumSubjects{} subjects.
"""
FIGURE = r"\begin{{figure}}[tp]\centering\includegraphics{{figures/{}}}\caption{{{}}}\end{{figure}}"


def write_paper(project: Project) -> list[str]:
    """Write the files, and say what was written and what was left out."""
    with lock_project(project), replacing_folder(project.build / "paper") as folder:
        material = gather_material(project)
        if not material.statistics["items"]:
            raise UserError(f"The release is empty; `imtihan status {project.typed}` shows what holds its questions.")
        tables = [*list_dataset_tables(material), *list_result_tables(material)]
        figures = {}
        if find_spec("matplotlib"):
            from pipeline.paper.figures import draw_figures

            figures = draw_figures(material, folder / "figures")
        body = [rf"\input{{tables/{table.name}}}" for table in tables]
        body += [FIGURE.format(name, escape(caption)) for name, caption in figures.items()]
        texts = {
            "numbers.tex": write_numbers(material),
            "preview.tex": "\n".join([PREAMBLE, *body, "\\end{document}\n"]),
        }
        for table in tables:
            texts |= {f"tables/{table.name}.tex": format_table(table), f"tables/{table.name}.csv": table.format_csv()}
        (folder / "tables").mkdir()
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode())

    written = f"{phrase_count(len(tables), 'table')}, {phrase_count(len(figures), 'figure')} and numbers.tex"
    others = phrase_count(material.other_runs, "run")
    remarks = {
        'Figures need the paper extra: run `make install EXTRAS=paper` or `pip install ".[paper]"`.': not figures,
        "No model has been evaluated on this release, so there are no results; see `imtihan eval`.": not material.runs,
        f"Left out {others} on another release or on other items.": material.other_runs,
    }
    return [f"Wrote {written} to {project.shown}/build/paper.", *(text for text, holds in remarks.items() if holds)]
