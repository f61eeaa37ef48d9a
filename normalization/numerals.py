"""Roman numerals in order, as lists and labels use them: "i" to "xxxix"."""

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = tuple("x" * tens + units for tens in range(4) for units in _UNITS)[1:]
