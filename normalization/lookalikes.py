"""Give each word one alphabet, where Latin letters were typed for those that they resemble, or the reverse.

A letter that only one alphabet has decides. If both have such letters, the word is left: "Fтр" and "ЭCl" are
notation. If neither has, formulas, genotypes and Roman numerals go to Latin, and the rest follows the text around it.
"""

import re

from normalization.rules import Rule, any_letter, any_of, any_pattern
from schemas.text import TextRules

_LATIN = "[A-Za-z\N{LATIN CAPITAL LETTER E WITH DIAERESIS}\N{LATIN SMALL LETTER E WITH DIAERESIS}\u018f-\u0275]"
_DIGITS = "0-9₀-₉"
_NUMERAL = re.compile("(?=.)X{0,3}(?:IX|IV|V?I{0,3})")
_COMPOUND = re.compile("(?:Ca|Ba|K|H|CH)?(?:COOH|COH|CO|OH)+|Ca|Ba|A?BC|AB")
_GENOTYPE = re.compile(r"(?i)(?:([abcexy])\1)+|XY")
# Russian textbooks write the allele b as a small ve.
_ALLELES = str.maketrans({"\N{CYRILLIC SMALL LETTER VE}": "b"})
# The stage of a disease, or a subgroup: "IIа".
_STAGE = re.compile("(?:IV|V?I{1,3})[\N{CYRILLIC SMALL LETTER A}-\N{CYRILLIC SMALL LETTER GHE}]")
# "COның" and "pHы" are formulas with an ending.
_SYMBOL = re.compile("[A-Za-z][A-Z]+")
_RUSSIAN = re.compile("[\N{CYRILLIC CAPITAL LETTER A}-\N{CYRILLIC SMALL LETTER YA}ёЁ]")
# A Kazakh sentence of so many letters has one that Russian lacks.
_TELLING_LENGTH = 40


class _Alphabets:
    def __init__(self, rules: TextRules) -> None:
        self.to_latin = str.maketrans({own: latin for latin, own in rules.lookalikes})
        self.to_own = str.maketrans(dict(rules.lookalikes + rules.stand_ins))
        letter = any_letter(rules.letters)
        self.own, self.latin = re.compile(letter), re.compile(_LATIN)
        self.mixed = re.compile(f"{letter}[{_DIGITS}]*{_LATIN}|{_LATIN}[{_DIGITS}]*{letter}")
        self.word = re.compile(f"(?:{letter}|{_LATIN})+")
        self.term = re.compile(f"\\\\[A-Za-z]+|(?:{letter}|{_LATIN}|[{_DIGITS}])+")

        digits = "IVX" + "".join(own for latin, own in rules.lookalikes if latin in "IVX")
        noun = any_pattern(rules.numeral_nouns)
        self.numeral_sign = f"{any_of(digits[3:])}|[IVX]{noun}"
        self.numeral = re.compile(f"(?<![^\\W_])[{digits}]+(?:(?P<joined>(?={noun}))|(?![^\\W_]))")
        self.dated = re.compile(f" ?{noun}| ?[-–—] ?[{digits}]+(?![^\\W_])")
        self.ranged = re.compile("[IVX] ?[-–—] ?$")

        self.prepositions = {
            own.translate(self.to_latin): re.compile(f" (?:{after})(?!\\w)") for own, after in rules.prepositions
        }
        self.lone = re.compile(r"(?<![^\W_])[A-Za-z](?![^\W_])")

    def fix_numerals(self, text: str) -> str:
        def fix(match: re.Match[str]) -> str:
            latin = match[0].translate(self.to_latin)
            if not _NUMERAL.fullmatch(latin):
                return match[0]
            if match["joined"] is not None:
                # "Хв." could be a word of its own.
                return f"{latin} " if len(latin) > 1 or latin == match[0] else match[0]
            # Alone, these are also an initial, an unknown or a pair of chromosomes.
            doubtful = latin in ("I", "X", "XX", "XXX") and not self.latin.search(match[0])
            dated = self.dated.match(text, match.end()) or self.ranged.search(
                text, max(match.start() - 4, 0), match.start()
            )
            valence = latin == "I" and text[max(match.start() - 1, 0) : match.end() + 1] == f"({match[0]})"
            return match[0] if doubtful and not (dated or valence) else latin

        return self.numeral.sub(fix, text)

    def fix_words(self, text: str) -> str:
        if not self.mixed.search(text):
            return text
        mostly_latin = len(self.latin.findall(text)) > len(self.own.findall(text))

        def fix(term: re.Match[str]) -> str:
            if not self.mixed.search(term[0]):
                return term[0]
            latin = term[0].translate(self.to_latin)
            # "Н2SO4": the digits make it a formula.
            if latin.isupper() and not latin.isalpha() and not self.own.search(latin):
                return latin
            defined = text[term.end() : term.end() + 2].lstrip().startswith("=")
            prefer_latin = mostly_latin or defined or self._is_foreign(term[0], text)
            return self.word.sub(lambda word: self._choose(word[0], prefer_latin, defined), term[0])

        return self.term.sub(fix, text)

    def _is_foreign(self, word: str, text: str) -> bool:
        """Whether its own spelling would bring a letter that Russian lacks into Russian text, as that of CITO would."""
        own = word.translate(self.to_own)
        shared = [typed for typed, letter in zip(word, own, strict=True) if _RUSSIAN.match(letter)]
        if len(shared) == len(self.own.findall(own)):
            return False
        # Latin i is often typed in Kazakh words, so those are counted as they will be written.
        words = (other for other in self.word.findall(text) if other != word and self.own.search(other))
        rest = self.own.findall("".join(words).translate(self.to_own))
        typed_latin = len(self.latin.findall("".join(shared))) > max(1, len(shared) / 2)
        return all(map(_RUSSIAN.match, rest)) and (typed_latin or len(rest) >= _TELLING_LENGTH)

    def _choose(self, word: str, prefer_latin: bool, defined: bool) -> str:
        if not self.mixed.search(word) or _STAGE.fullmatch(word):
            return word
        latin, own = word.translate(self.to_latin), word.translate(self.to_own)
        if _GENOTYPE.fullmatch(genotype := latin.translate(_ALLELES)) and not genotype.islower():
            return genotype
        can_be_latin, can_be_own = not self.own.search(latin), not self.latin.search(own)
        if can_be_latin and can_be_own:
            return latin if prefer_latin or _COMPOUND.fullmatch(latin) else own
        split = len(word) - len(word.lstrip("".join(self.latin.findall(word))))
        head, ending = word[:split], word[split:]
        if head and ending.islower() and not self.latin.search(ending):
            # A symbol with a subscript ("Vср", "Eк ="), or a formula with an ending.
            subscript = len(head) == 1 and (defined or (can_be_latin and len(ending) > 1))
            if subscript or (can_be_own and _SYMBOL.fullmatch(head)):
                return word
        return latin if can_be_latin else own if can_be_own else word

    def fix_prepositions(self, text: str) -> str:
        letters = list(self.lone.finditer(text))
        # Among other single Latin letters, it is one more variable.
        if len(letters) != 1 or not (after := self.prepositions.get(letters[0][0])):
            return text
        letter, (start, end) = letters[0][0], letters[0].span()
        placed = start == 0 or (letter.islower() and text[start - 1] == " " and self.own.match(text, max(start - 2, 0)))
        if placed and after.match(text, end):
            return text[:start] + letter.translate(self.to_own) + text[end:]
        return text


def make_lookalike_rules(rules: TextRules) -> list[Rule]:
    """The rules for words that mix Latin letters with the language's letters of the same shape."""
    alphabets = _Alphabets(rules)
    return [
        Rule("roman_numerals", alphabets.numeral_sign, alphabets.fix_numerals),
        Rule("lookalikes", alphabets.mixed.pattern, alphabets.fix_words),
        Rule("lookalike_prepositions", f"(?:^| ){any_of(alphabets.prepositions)} ", alphabets.fix_prepositions),
    ]
