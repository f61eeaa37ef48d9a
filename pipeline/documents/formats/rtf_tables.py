"""The tables of fonts and colours at the top of an RTF file. A font says which code page its bytes are in."""

from collections import defaultdict

from pipeline.documents.formats.symbols import read_symbols
from schemas.errors import FileError

# The code page of each character set.
CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
CODE_PAGES |= {0: 1252, 186: 1257, 204: 1251, 222: 874, 238: 1250}
SYMBOL_SET = 2


class RtfTables:
    """Collects the tables as they are read, and looks fonts and colours up by their number."""

    def __init__(self) -> None:
        self._names: dict[int, str] = defaultdict(str)
        self._character_sets: dict[int, int] = {}
        self._colours: list[str | None] = []
        self._levels: dict[str, int] = {}
        self._font, self._usual_font, self._code_page = 0, 0, 1252

    def obey(self, word: str, number: int) -> None:
        """Take a control word from inside one of the tables, or one that sets a default."""
        match word:
            case "f":
                self._font = number
            case "fcharset":
                self._character_sets[self._font] = number
            case "deff":
                self._usual_font = number
            case "ansicpg":
                self._code_page = number or self._code_page
            case "red" | "green" | "blue":
                self._levels[word] = number % 256

    def take_text(self, text: str, *, is_font: bool) -> None:
        """Take a font's name, or the semicolons that end the colours."""
        if is_font:
            self._names[self._font] = (self._names[self._font] + text)[:100]
            return
        for _ in range(text.count(";")):
            levels = bytes(self._levels.get(name, 0) for name in ("red", "green", "blue"))
            self._colours.append(levels.hex() if self._levels else None)
            self._levels = {}

    def find_colour(self, number: int | None) -> str | None:
        """The colour as six hexadecimal digits. None is the default."""
        return self._colours[number] if number and 0 < number < len(self._colours) else None

    def name_font(self, font: int | None) -> str:
        """The name of a font. None stands for the document's usual one."""
        return self._names[self._usual_font if font is None else font]

    def decode(self, data: bytes, font: int | None) -> str:
        """The text that these bytes show in a font."""
        character_set = self._character_sets.get(self._usual_font if font is None else font, 1)
        code_page = CODE_PAGES.get(character_set, self._code_page) if character_set else self._code_page
        try:
            text = data.decode("latin-1" if character_set == SYMBOL_SET else f"cp{code_page}", "replace")
        except LookupError:
            raise FileError(f"its code page {code_page} is unknown; open it and save it as DOCX.") from None
        return read_symbols(text, self.name_font(font))
