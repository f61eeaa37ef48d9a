"""`imtihan paper`: the tables and figures for a paper about the benchmark."""

from pathlib import Path

from pipeline.cli import ProjectFolder, app


@app.command()
def paper(folder: ProjectFolder = Path()) -> None:
    """Write a paper's tables, figures and headline numbers to build/paper/."""
    from pipeline.paper.files import write_paper
    from pipeline.project import open_project
    from pipeline.runner import find_outdated

    project = open_project(folder)
    print("\n".join(write_paper(project)))
    if outdated := find_outdated(project):
        print(f"These describe the last build, which is out of date from {outdated.name} on.")
