"""Take the arrays and objects out of a JavaScript or TypeScript file. Nothing in the file is run.

JSON5 libraries read one value and rewrite its numbers. Here the values stand among code, 1.50 must stay 1.50, and a
value that is code must cost only its own row.
"""

import re
from collections.abc import Iterator

from pipeline.sources.table.sheet import TOO_DEEP, Unreadable
from pipeline.util import limits
from schemas.errors import FileError

CODE = Unreadable("is code, which is never run; write it as plain text.")
TOKEN = re.compile(
    r"""\s+|//[^\n]*|/\*.*?(?:\*/|\Z)|(
        "(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?
        |-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?![\w$])|[\w$]+|.)""",
    re.DOTALL | re.VERBOSE,
)
ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
NUMBER = re.compile(r"-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
WORDS = {"true": True, "false": False, "null": None, "undefined": None}
QUOTES, OPENERS, CLOSERS = "\"'`", ("(", "[", "{"), (")", "]", "}", "")
# A bracket after one of these begins a value. Any other begins a block of code or an index.
BEFORE_VALUE = ("", "=", "(", ",", ":", "default", "return")


def list_literals(text: str) -> list[object]:
    """Each outermost array or object of the file, as JSON would give it, with numbers as they were typed."""
    scanner = _Scanner(token for match in TOKEN.finditer(text) if (token := match[1]))
    while scanner.token:
        scanner.skip_code(0)
        scanner.advance()
    return scanner.literals


class _Scanner:
    def __init__(self, tokens: Iterator[str]) -> None:
        self._tokens, self.before, self.token = tokens, "", next(tokens, "")
        self.literals: list[object] = []

    def advance(self) -> str:
        self.before, self.token = self.token, next(self._tokens, "")
        return self.before

    def skip_code(self, depth: int) -> None:
        """Pass on to the next comma or closing bracket, and keep any literal on the way."""
        if depth > 4 * limits.MAX_NESTING:
            raise FileError(TOO_DEEP.cause, TOO_DEEP.reason)
        while self.token not in (",", *CLOSERS):
            if self.token in ("[", "{") and self.before in BEFORE_VALUE:
                self.literals.append(self._read_group(depth + 1))
            elif self.advance() in OPENERS:
                self.skip_code(depth + 1)
                while self.advance() == ",":
                    self.skip_code(depth + 1)

    def _read_group(self, depth: int) -> object:
        if depth > 4 * limits.MAX_NESTING:
            raise FileError(TOO_DEEP.cause, TOO_DEEP.reason)
        is_list = self.advance() == "["
        entries: list[object] = []
        fields: dict[str, object] = {}
        while self.token not in CLOSERS:
            if is_list:
                entries.append(None if self.token == "," else self._read_value(depth))
            elif self.token in (",", *OPENERS):
                self.skip_code(depth)
            else:
                name = self.advance()
                name = str(_read_string(name)) if name[0] in QUOTES else name
                if self.token == ":":
                    self.advance()
                    value = self._read_value(depth)
                    fields[name] = value if fields.get(name, value) == value else Unreadable(f'has "{name}" twice.')
                else:
                    self.skip_code(depth)
                    fields[name] = CODE
            if self.token == ",":
                self.advance()
        if not self.advance():
            raise FileError("it ends inside an array or object; look for a lost bracket or quotation mark.")
        return entries if is_list else fields

    def _read_value(self, depth: int) -> object:
        value: object = CODE
        if self.token in ("[", "{"):
            value = self._read_group(depth + 1)
        elif self.token in WORDS or NUMBER.fullmatch(self.token):
            value = WORDS.get(self.token, self.advance())
        elif self.token and self.token[0] in QUOTES:
            parts = [_read_string(self.advance())]
            while self.token == "+" and self.advance():
                parts.append(_read_string(self.advance()) if self.token and self.token[0] in QUOTES else CODE)
            value = next((part for part in parts if isinstance(part, Unreadable)), "".join(map(str, parts)))
        is_whole = self.token in (",", "as", *CLOSERS)
        if not is_whole and isinstance(value, list | dict):
            self.literals.append(value)
        self.skip_code(depth)
        return value if is_whole else CODE


def _read_string(token: str) -> str | Unreadable:
    body = token[1:-1]
    if len(token) < 2 or token[-1] != token[0] or (token[0] == "`" and "${" in ESCAPE.sub("", body)):
        return CODE
    # JavaScript reads the "\frac" of LaTeX as a form feed and "rac", and "\sqrt" as "sqrt".
    if any(match[4] and match[4] in "abcdefghijklmopqsuvwxyz" for match in ESCAPE.finditer(body)):
        return Unreadable("has a single backslash before a word, which JavaScript drops; double it.")
    try:
        return ESCAPE.sub(_unescape, body).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        return Unreadable("has half of an escaped character.")


def _unescape(match: re.Match[str]) -> str:
    if code := match[1] or match[2] or match[3]:
        return chr(int(code, 16))
    return {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(match[4], match[4])
