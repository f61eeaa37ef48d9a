"""Write a page that is one file. It holds its own styles, scripts, fonts and data, and its policy forbids all else."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from markupsafe import Markup

from pipeline.html.cards import PageData
from pipeline.html.display import LEFT_TO_RIGHT_RUN, embed_style, load_font
from pipeline.html.templates import open_templates
from schemas.profile import Profile

HERE = Path(__file__).parent
SCRIPTS = (HERE / "differences.js", HERE / "cards.js")


def write_page(
    target: Path, template: str, values: Mapping[str, Any], profile: Profile, scripts: Sequence[Path] = ()
) -> None:
    """Fill a template that extends html/page.html.jinja. Templates are named by their path inside `pipeline`."""
    environment = open_templates(HERE.parent)
    script = "\n".join(path.read_text(encoding="utf-8") for path in (*SCRIPTS, *scripts))
    font = load_font(profile)
    # Globals, so that imported macros see them too.
    environment.globals |= {"profile": profile, "data": PageData(profile)}
    pieces = environment.get_template(template).generate(
        values,
        style=Markup((HERE / "page.css").read_text(encoding="utf-8")),
        embed_style=embed_style,
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        font=font and Markup(b64encode(font).decode()),
        runs=LEFT_TO_RIGHT_RUN if profile.direction == "rtl" else "",
    )
    with target.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
