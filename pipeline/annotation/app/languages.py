"""What a page's script needs to know about the project's languages."""

from normalization.formulas import LATEX
from normalization.profiles.word_lists import load_all_words
from pipeline.html.display import LEFT_TO_RIGHT_RUN
from pipeline.project import Project
from schemas.app_words import AppWords
from schemas.profile import Profile

ENGLISH = "en"


def describe_languages(project: Project) -> dict[str, dict[str, object]]:
    """The languages that the annotator's page can speak, the project's own first: their words and subjects."""
    profile, labeller = project.profile, project.labeller
    spoken = {code: profile.app[code] for code in profile.languages if code in profile.app}
    return {
        code: {
            "words": words.model_dump(),
            "direction": "ltr" if code == ENGLISH else profile.direction,
            "subjects": {name: labeller.translate(name, code) for name in labeller.domains},
        }
        for code, words in (spoken | {ENGLISH: profile.app.get(ENGLISH) or AppWords()}).items()
    }


def describe_script(profile: Profile) -> dict[str, object]:
    """The patterns that keep formulas in order in a form, and the options that each non-Latin letter can name."""
    places: dict[str, set[int]] = {}
    # A person's keyboard need not be in the project's language.
    for labels in (*profile.option_labels, *load_all_words().labels):
        for place, label in enumerate(labels):
            if len(label) == 1 and not label.isascii():
                places.setdefault(label.lower(), set()).add(place)
    return {
        "run": LEFT_TO_RIGHT_RUN if profile.direction == "rtl" else None,
        "latex": LATEX.pattern,
        "labels": {label: sorted(found) for label, found in places.items()},
    }
