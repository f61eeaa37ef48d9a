"""Keep raised and lowered text apart from the rest: x² and H₂O, or x^{n+k} where Unicode has no such letters."""

from collections.abc import Iterable
from itertools import groupby

PLAIN = "0123456789+-\N{MINUS SIGN}\N{EN DASH}=()"
SCRIPTS = {
    "superscript": ("^", dict(zip(PLAIN + "n°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ°", strict=True))),
    "subscript": ("_", dict(zip(PLAIN + "n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙ", strict=True))),
}


def shift(text: str, script: str | None) -> str:
    """`text` as a "superscript" or a "subscript". Any other script is the baseline."""
    core = text.strip()
    if script not in SCRIPTS or not core:
        return text
    sign, forms = SCRIPTS[script]
    shifted = "".join(map(forms.__getitem__, core)) if forms.keys() >= set(core) else f"{sign}{{{core}}}"
    return text.replace(core, shifted, 1)


def join_runs(runs: Iterable[tuple[str, str | None]]) -> str:
    """Join (text, script) pairs. An editor may split one exponent into several runs."""
    return "".join(
        shift("".join(text for text, _ in group), script) for script, group in groupby(runs, key=lambda run: run[1])
    )
