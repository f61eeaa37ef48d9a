import pytest

from pipeline.publishing.licences import find_licence_conflict

# The release's licence, a source's, and a word of the conflict.
CASES = [
    ("cc-by-4.0", None, None),
    ("cc-by-4.0", "unknown", None),
    ("cc-by-4.0", "CC BY 3.0", None),
    ("cc-by-4.0", "CC0", None),
    ("cc-by-4.0", "MIT", None),
    ("cc-by-4.0", "© 2024 A. Khan, CC-BY-4.0", None),
    ("cc-by-4.0", "Used with the board's permission", None),
    ("cc-by-nc-sa-4.0", "cc-by-nc-4.0", None),
    ("cc-by-sa-4.0", "CC BY-SA 3.0", None),
    ("other", "All rights reserved", None),
    ("cc-by-4.0", "cc-by-nc-4.0", "commercial"),
    ("mit", "https://creativecommons.org/licenses/by-nc/4.0/", "commercial"),
    ("cc-by-4.0", "Creative Commons Attribution-NonCommercial", "commercial"),
    ("apache-2.0", "For educational use only", "commercial"),
    ("cc-by-nc-4.0", "cc-by-nc-nd-4.0", "no changes"),
    ("cc0-1.0", "cc-by-4.0", "credit"),
    ("cc-by-4.0", "cc-by-sa-4.0", "same licence"),
    ("cc-by-nc-sa-4.0", "cc-by-sa-4.0", "same licence"),
    ("cc-by-sa-4.0", "GPL-3.0", "same licence"),
    ("cc-by-4.0", "All Rights Reserved.", "all rights"),
    ("cc-by-nc-4.0", "No copying without permission", "all rights"),
    ("cc-by-4.0", "Все права защищены", "does not know"),
]


@pytest.mark.parametrize(("release", "source", "word"), CASES)
def test_a_release_keeps_every_condition_of_its_sources(release, source, word):
    conflict = find_licence_conflict(release, source)

    assert word in conflict if word else conflict is None
