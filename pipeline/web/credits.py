"""Take submitters' names out of a page before it is stored or read.

A credit is a line that begins with "Submitted by:" or the like. Its words go and its tags stay, since an
unclosed <strong> would make the next option look like the key.
"""

import re

LONGEST = 400
BREAK = rb"</?(?:p|div|br|li|ol|ul|td|h\d|footer|article|section|label)\b"
BY = re.compile(rb"y(?<=[ ;][Bb]y)(?:\s|</\w+>){0,9}:")
# "The report was submitted by:" is a question, so nothing but opening tags may come before the words.
OPENING = re.compile(
    BREAK + rb"[^<>]*>(?:\s|&nbsp;|<\w[^<>]*>)*(\(?(?:mcqs? )?(?:submitted|contributed|updated|posted|added)\s+b)\Z",
    re.IGNORECASE,
)
NAME = re.compile(rb"(?:(?:\s|</\w+>)*<br ?/?>)?(?:(?!" + BREAK + rb")(?:<[^<>]*>|[^<]))*", re.IGNORECASE)
# An address or title in a tag can spell the name too.
NOT_TAG_NAMES = re.compile(rb"(</?\w+)[^<>]*(>)|[^<]+")


def forget_names(html: bytes) -> bytes:
    """The page without the names in its "Submitted by" lines."""
    parts, done = [], 0
    for by in BY.finditer(html):
        opening = by.start() >= done and OPENING.search(html, max(done, by.start() - LONGEST), by.start())
        if opening and (name := NAME.match(html, by.end(), by.end() + LONGEST)):
            parts += [html[done : opening.start(1)], NOT_TAG_NAMES.sub(rb"\1\2", html[opening.start(1) : name.end()])]
            done = name.end()
    return b"".join([*parts, html[done:]])
