"""Tell whether a source's stated licence allows the licence of the release.

A release must keep every condition that a source sets. This catches plain mistakes; it is not legal advice.
"""

import re

# The release claims no licence of its own: its card says that the questions stay under their sources' terms.
NO_CLAIM = ("other", "unknown")
NOT_STATED = re.compile(r"(other|unknown|none|not stated|unspecified|n a)?")
RESERVED = re.compile(r"rights reserved|proprietary|\bwithout\b.*permission|©|\bcopyright(ed)?\b")
# A licence that asks for nothing, or the owner's own consent.
FREE = re.compile(r"\bcc ?0|\bcc zero|public domain|\bpddl|\bunlicense\b|\b0bsd|\bwtfpl|\b(with|by) .*permission")
CONDITIONS = {
    "credit to its authors": r"\bcc by\b|attribution|\b(mit|apache|bsd|isc|odc|odbl|cdla|ogl|gfdl)|\b[al]?gpl",
    "no commercial use": r"\bnc\b|non ?commercial|\b(research|education(al)?|academic|personal) (use|purposes?|only)",
    "no changes": r"\bnd\b|no ?deriv",
    "the same licence": r"\bsa\b|share ?alike|\b(odbl|gfdl|cdla sharing)|\b[al]?gpl",
}


def find_licence_conflict(release: str, source: str | None) -> str | None:
    """Why the release's licence cannot cover the source's questions, as the end of a sentence. None if it can."""
    ours, theirs = _fold(release), _fold(source or "")
    if ours in NO_CLAIM or ours == theirs or NOT_STATED.fullmatch(theirs):
        return None
    asked, kept = _list_conditions(theirs), _list_conditions(ours)
    if missing := [condition for condition in asked if condition not in kept]:
        return f"it asks for {' and '.join(missing)}"
    if "the same licence" in asked and (asked != kept or _is_creative_commons(ours) != _is_creative_commons(theirs)):
        return "it asks for the same licence"
    if RESERVED.search(theirs) and not _is_open(theirs):
        return "its owner keeps all rights"
    return None if asked or FREE.search(theirs) else "imtihan does not know what it allows"


def _fold(licence: str) -> str:
    """ "CC BY-NC 4.0", "cc-by-nc-4.0" and its web address all begin "cc by nc"."""
    short = re.sub(r".*creativecommons\.org/(licenses|publicdomain)/", "cc ", licence.lower())
    return " ".join(re.findall(r"[^\W_]+|©", short))


def _list_conditions(licence: str) -> list[str]:
    return [condition for condition, sign in CONDITIONS.items() if re.search(sign, licence)]


def _is_creative_commons(licence: str) -> bool:
    return bool(re.search(r"\bcc|creative commons|share ?alike", licence))


def _is_open(licence: str) -> bool:
    """Whether the text grants an open licence, even beside a copyright notice: "© 2024 A. Khan, CC BY 4.0"."""
    granted = re.search(CONDITIONS["credit to its authors"], licence) or FREE.search(licence)
    return bool(granted) and "without" not in licence
