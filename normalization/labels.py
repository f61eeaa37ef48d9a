"""Read a subdomain and a level out of free text, such as "General Mathematics SSC Part-II (10th Class)".

A wrong label is worse than none. Text that names two subdomains, or two levels, names neither. A hint such as
"Science" counts only among known words, and yields to an alias. A project's overrides come before the profile.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from normalization.phrases import PhraseBook, Speller
from schemas.errors import UserError, suggest
from schemas.labels import Label, LabelOverrides, Taxonomy

# Below this, a suggestion misleads: "logic" is not Biology for sharing four letters with "biological".
LEAST_LIKENESS = 75
LONGEST_LABEL = 500
# A project can add a subdomain to this domain, whatever its profile.
OTHER_DOMAIN = "Other"
# No phrase runs across these, so the breadcrumb "Home > Economics" is not "Home Economics".
_BREAK = re.compile(r"[/\\|>»›\n]")
# But the slash in "SSC-I/II" is an "or".
_EITHER = re.compile(r"\b([ivx]+|\d+) ?/ ?(?=(?:[ivx]+|\d+)\b)", re.IGNORECASE)


class Kind(Enum):
    """What sort of thing a phrase in a label names."""

    SUBJECT = auto()
    EXCLUDED = auto()
    LEVEL = auto()
    COURSE = auto()
    PART = auto()
    FILLER = auto()
    JOINER = auto()


class Sense(NamedTuple):
    """What a phrase in a label means."""

    kind: Kind
    # The subdomain or level, or every level of a course or part. Empty for one that the benchmark lacks.
    names: frozenset[str] = frozenset()
    hint: bool = False


def _sense(kind: Kind, name: str) -> Sense:
    return Sense(kind, frozenset([name] if name else []))


class Labeller:
    """Reads sources' labels by a profile's taxonomy and a project's overrides."""

    def __init__(self, taxonomy: Taxonomy, overrides: LabelOverrides | None = None) -> None:
        overrides = overrides or LabelOverrides()
        self._taxonomy = taxonomy
        known = _add_subdomains(taxonomy, overrides.subdomains)
        self._left_out = {name for name in known if name.casefold() in map(str.casefold, overrides.exclude)}
        self.domains = {name: domain for name, domain in known.items() if name not in self._left_out}
        self._own_subjects = {name: _sense(Kind.SUBJECT, name) for name in known if name not in taxonomy.subdomains}
        for label, name in overrides.subjects.items():
            subdomain = choose(name, known, f'labels.subjects."{label}"', "subdomain")
            self._own_subjects[label] = _sense(Kind.SUBJECT, subdomain)
        self._own_subjects |= dict.fromkeys(overrides.exclude, Sense(Kind.EXCLUDED))
        self._own_levels = {
            label: _sense(Kind.LEVEL, name and choose(name, taxonomy.levels, f'labels.levels."{label}"', "level"))
            for label, name in overrides.levels.items()
        }

    def find_subdomain(self, text: str | None) -> str | None:
        """The one subdomain that `text` names, if the benchmark has it."""
        sense = self._find_subject(text or "")
        return next(iter(sense.names - self._left_out), None) if sense else None

    def is_excluded(self, text: str | None) -> bool:
        """Whether `text` names a subject that the benchmark leaves out."""
        sense = self._find_subject(text or "")
        return sense is not None and (sense.kind is Kind.EXCLUDED or bool(sense.names & self._left_out))

    def find_level(self, *texts: str | None) -> str | None:
        """The level in the first of `texts` that speaks of one."""
        for text in texts:
            if text and (levels := self._list_levels(text)):
                return levels.pop() if len(levels) == 1 else None
        return None

    def find_nearest(self, text: str, count: int = 3) -> list[str]:
        """The subdomains that a person should consider first for an unknown label."""
        read = [part for parts in self._read(self._subject_book, text[:LONGEST_LABEL]) for part in parts]
        named = [name for part in read if isinstance(part, Sense) and part.kind is Kind.SUBJECT for name in part.names]
        unknown = "".join(self._speller.stem(part) for part in read if isinstance(part, str) and not part.isdecimal())
        keys, names = self._subject_keys
        wanted = unknown or self._speller.spell(text[:LONGEST_LABEL])
        near = process.extract(wanted, keys, scorer=fuzz.ratio, limit=60, score_cutoff=LEAST_LIKENESS)
        nearest = dict.fromkeys([*named, *(names[index] for _, _, index in near)])
        return [name for name in nearest if name not in self._left_out][:count]

    def translate(self, name: str, language: str) -> str:
        """A subdomain's or level's name in `language`, or else the name itself."""
        label = self._taxonomy.subdomains.get(name) or self._taxonomy.levels.get(name)
        return label.names.get(language, name) if label else name

    def _find_subject(self, text: str) -> Sense | None:
        if text in self._own_subjects:
            return self._own_subjects[text]
        if text in self.domains:
            return _sense(Kind.SUBJECT, text)
        if len(text) > LONGEST_LABEL:
            return None
        if whole := self._own_subject_keys.get(self._speller.spell(text)):
            return whole
        # The second reading joins the folders of "Urdu/Grammar", which apart name two subjects.
        for reading in (text, _BREAK.sub(" ", text)):
            found = list(_trust(self._read(self._subject_book, reading), Kind.SUBJECT, Kind.EXCLUDED))
            senses = {sense for sense in found if not sense.hint} or set(found)
            if len(senses) < 2:
                return next(iter(senses), None)
        return None

    def _list_levels(self, text: str) -> set[str | None]:
        """Every level that `text` names; None stands for one that the benchmark lacks."""
        if len(text) > LONGEST_LABEL:
            return set()
        if whole := self._own_levels.get(text) or self._own_level_keys.get(self._speller.spell(text)):
            return set(whole.names) or {None}
        read = self._read(self._level_book, text)
        found = list(_trust(read, Kind.LEVEL, Kind.COURSE, Kind.PART))
        courses, parts = (
            {name for sense in found if sense.kind is kind for name in sense.names} for kind in (Kind.COURSE, Kind.PART)
        )
        levels = {name for sense in found if sense.kind is Kind.LEVEL for name in sense.names or [None]}
        if len(levels) > 1:
            levels = {name for name in levels if not (name and self._taxonomy.levels[name].broad)} or levels
        if courses and levels and not levels & courses:
            return {None}
        # "Part 2" beside "9th" is more likely half of a book than another level.
        return levels or {*(courses & parts)} or self._list_grades(read)

    def _list_grades(self, read: list[list[Sense | str]]) -> set[str | None]:
        rest = [part for parts in read for part in parts if not _is(part, Kind.SUBJECT)]
        return {
            name
            for name, level in self._taxonomy.levels.items()
            for grade in level.grades
            # A spreadsheet gives 9 as "9.0".
            if rest in ([str(grade)], [f"{grade:02}"], [str(grade), "0"])
        }

    def _read(self, book: PhraseBook[Sense], text: str) -> list[list[Sense | str]]:
        return [book.read(segment) for segment in _BREAK.split(_EITHER.sub(r"\1 ", unquote(text)))]

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._taxonomy, (text for templates, _ in _list_senses(self._taxonomy) for text in templates))

    @cached_property
    def _phrases(self) -> dict[str, Sense]:
        phrases: dict[str, Sense] = {}
        for templates, sense in _list_senses(self._taxonomy):
            for key in (key for template in templates for key in self._speller.expand(template)):
                known = phrases.get(key, sense)
                shared = known.kind is sense.kind and sense.kind in (Kind.COURSE, Kind.PART)
                phrases[key] = sense._replace(names=sense.names | known.names) if shared else sense
        return phrases

    @cached_property
    def _own_subject_keys(self) -> dict[str, Sense]:
        return self._spell_overrides(self._own_subjects)

    @cached_property
    def _own_level_keys(self) -> dict[str, Sense]:
        return self._spell_overrides(self._own_levels)

    @cached_property
    def _subject_book(self) -> PhraseBook[Sense]:
        return self._make_book(self._own_subject_keys)

    @cached_property
    def _level_book(self) -> PhraseBook[Sense]:
        # A number that is mapped as a whole label must not be found in "Paper 1" or in a date.
        levels = {key: sense for key, sense in self._own_level_keys.items() if not _is_number(key)}
        # The project's subjects are known words, unless reading one as a phrase would hide a level in it.
        plain = PhraseBook(self._speller, self._phrases)
        subjects = {
            label: Sense(Kind.SUBJECT)
            for label in self._own_subjects
            if not any(_is(part, Kind.LEVEL, Kind.COURSE, Kind.PART) for part in plain.read(label))
        }
        return self._make_book(self._spell_overrides(subjects) | levels)

    @cached_property
    def _subject_keys(self) -> tuple[list[str], list[str]]:
        phrases = self._phrases | self._own_subject_keys
        pairs = sorted((key, name) for key, s in phrases.items() if s.kind is Kind.SUBJECT for name in s.names)
        return [key for key, _ in pairs], [name for _, name in pairs]

    def _spell_overrides(self, overrides: Mapping[str, Sense]) -> dict[str, Sense]:
        keys: dict[str, Sense] = {}
        for label, sense in overrides.items():
            if key := self._speller.spell(label):
                # Overrides that differ only in spelling, and disagree, hold for their exact text alone.
                kind = Kind.LEVEL if sense.kind is Kind.LEVEL else Kind.SUBJECT
                keys[key] = sense if keys.get(key, sense) == sense else Sense(kind)
        return keys

    def _make_book(self, own: Mapping[str, Sense]) -> PhraseBook[Sense]:
        phrases = dict(self._phrases)
        for key, sense in own.items():
            # Mapping "Science" must not also claim "Soil Science".
            phrases[key] = sense._replace(hint=key in phrases and phrases[key].hint)
        return PhraseBook(self._speller, phrases)


def choose(name: str, known: Iterable[str], setting: str, kind: str) -> str:
    """The one of `known` that a setting means, whatever its case."""
    names = list(known)
    for candidate in names:
        if candidate.casefold() == name.casefold():
            return candidate
    raise UserError(f'project.toml: {setting}: "{name}" is not a {kind}; {suggest(name, names)}')


def _add_subdomains(taxonomy: Taxonomy, added: Mapping[str, str]) -> dict[str, str]:
    domains = {name: subdomain.domain for name, subdomain in taxonomy.subdomains.items()}
    known = dict.fromkeys(domains.values())
    for name, domain in added.items():
        same = next((other for other in domains if other.casefold() == name.casefold()), name)
        domains[same] = (
            choose(domain, known | {OTHER_DOMAIN: None}, f'labels.subdomains."{name}"', "domain") if known else domain
        )
    return domains


def _list_senses(taxonomy: Taxonomy) -> Iterator[tuple[Iterable[str], Sense]]:
    """Yield each group of phrases with its meaning. If a phrase is listed twice, the later meaning counts."""
    yield taxonomy.filler, Sense(Kind.FILLER)
    yield taxonomy.joiners, Sense(Kind.JOINER)
    yield taxonomy.other_subjects, Sense(Kind.SUBJECT)
    yield taxonomy.other_levels, Sense(Kind.LEVEL)
    labels: list[tuple[Kind, str, Label]] = [(Kind.EXCLUDED, "", taxonomy.excluded)]
    for name, level in taxonomy.levels.items():
        yield level.courses, _sense(Kind.COURSE, name)
        yield level.parts, _sense(Kind.PART, name)
        labels.append((Kind.LEVEL, name, level))
    labels += [(Kind.SUBJECT, name, subdomain) for name, subdomain in taxonomy.subdomains.items()]
    for kind, name, label in labels:
        names = [text.replace("{", " ") for text in (name, *label.names.values()) if text]
        yield [*names, *label.aliases], _sense(kind, name)
        yield label.hints, _sense(kind, name)._replace(hint=True)


def _trust(read: list[list[Sense | str]], *kinds: Kind) -> Iterator[Sense]:
    """The senses of these kinds, less each hint that stands beside an unknown word."""
    for parts in read:
        for index, part in enumerate(parts):
            if not isinstance(part, Sense) or part.kind not in kinds:
                continue
            sides = parts[:index][::-1], parts[index + 1 :]
            joined = [side[1] for side in sides if len(side) > 1 and _is(side[0], Kind.JOINER)]
            beside = [*joined, *(side[0] for side in sides if side)]
            if not part.hint or any(_is(other, *kinds) for other in joined):
                # "Science and Maths" names two subjects.
                yield part._replace(hint=False)
            elif not any(isinstance(word, str) and not word.isdecimal() for word in beside):
                yield part


def _is(part: Sense | str, *kinds: Kind) -> bool:
    return isinstance(part, Sense) and part.kind in kinds


def _is_number(key: str) -> bool:
    return re.fullmatch(r"(<\w*>)+", key) is not None
