"""Where a site keeps each part of a question. A preset is a file of these settings; the project's overrule it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from pipeline.web.browser import BrowserRules
from pipeline.web.links import LinkedSource, Selector, check_selector
from schemas.errors import suggest
from schemas.settings import Settings, read_toml
from schemas.source import Letters, listify

PRESETS = Path(__file__).with_name("presets")
ANSWERS = ("answer", "answer_letter", "answer_text")


def split_attribute(selector: str) -> tuple[str, str | None]:
    """`a@href` reads an attribute instead of the text. `@id` alone reads the item's own."""
    match = re.fullmatch(r"(.*)@([\w:-]+)", selector, re.DOTALL)
    return (match[1].strip(), match[2]) if match else (selector, None)


def _check_value_selector(selector: str) -> str:
    check_selector(split_attribute(selector)[0])
    return selector


ValueSelector = Annotated[str, AfterValidator(_check_value_selector)]


class Selectors(Settings):
    """A site's `selectors`, in CSS. An empty one switches off what a preset sets."""

    question: Selector
    """The stem."""
    options: Selector
    """One element for each option, or one that holds them all as lines."""
    item: Selector = ""
    """The block around one question. Without it, what follows a question belongs to it, up to the next."""
    correct: Annotated[tuple[Selector, ...], BeforeValidator(listify)] = ()
    """What marks the right option. Of several selectors, the first that tells the options apart decides."""
    answer: ValueSelector = ""
    """Where the key is written out, as a letter, a number or the option's text."""
    answer_letter: ValueSelector = ""
    """As `answer`, where the key is known to be a label."""
    answer_text: ValueSelector = ""
    """As `answer`, where the key is known to be the option's text."""
    id: ValueSelector = ""
    """The site's own id of the question, such as `@id`."""
    link: Selector = ""
    """The link to the question's own page. Its path is the id if there is no other."""
    subject: ValueSelector = ""
    """The subject, inside the item or else the last match above it."""
    level: ValueSelector = ""
    """The level, inside the item or else the last match above it."""
    passage: Selector = ""
    """A text inside the item that the question needs."""
    remove: Selector = ""
    """Advertisements, icons and names to leave out."""

    @model_validator(mode="after")
    def refuse_unusable(self) -> Self:
        """Refuse selectors that are missing or that contradict each other."""
        if not (self.question and self.options):
            raise ValueError("question and options must not be empty")
        if not self.item and (self.passage or any(isinstance(css, str) and css[:1] == "@" for _, css in self)):
            raise ValueError('passage, and an attribute alone such as "@id", need item')
        if sum(bool(getattr(self, name)) for name in ANSWERS) > 1:
            raise ValueError("set only one of answer, answer_letter and answer_text")
        return self


class SiteSource(LinkedSource):
    """The settings of the `site` adapter."""

    preset: str | None = None
    """The name of ready settings for a known site, such as "pakmcqs"."""
    selectors: Selectors
    """Where a page keeps each part of a question."""
    browser: BrowserRules | None = None
    """Set it to true, or to a table of rules, if a script draws the questions."""
    letters: Letters | None = None
    """The alphabet of the labels and keys, such as "АБВГД". Latin letters are always understood."""
    first_number: Literal[0, 1] | None = None
    """The number of the first option, where keys are numbers."""

    @model_validator(mode="before")
    @classmethod
    def apply_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Fill in the preset's settings under the project's own."""
        presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
        if misplaced := given.keys() & {"question", "options", "item", "correct", "next", "follow"}:
            name = min(misplaced)
            raise ValueError(
                f'"{name}" belongs under [sources.{"links" if name in ("next", "follow") else "selectors"}]'
            )
        if (name := given.get("preset", "")) and str(name) not in presets:
            raise ValueError(f'there is no preset "{name}"; {suggest(str(name), presets)}')
        if not name and "selectors" not in given and given.keys() <= cls.model_fields.keys():
            raise ValueError(f"set selectors, or one of the presets: {', '.join(presets)}")
        preset = read_toml(presets[name]) if name else {}
        if isinstance(switch := given.get("browser"), bool):
            given = given | {"browser": {} if switch else None}
        return preset | {
            key: preset.get(key, {}) | value if isinstance(value, dict) else value for key, value in given.items()
        }
