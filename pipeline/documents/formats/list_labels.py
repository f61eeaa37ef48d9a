"""Spell the number of an item in an automatic list, which word processors show and do not store."""

from string import ascii_lowercase

from pipeline.documents.lines import DAMAGE

# A format names a sequence in its own way, and its reader looks it up here by the first sign.
SEQUENCES = {
    sequence[0]: sequence
    for sequence in (
        ascii_lowercase,
        "абвгдежзиклмнопрстуфхцчшщыэюя",
        "αβγδεζηθικλμνξοπρστυφχψω",
        "ابجدهوزحطي",
        "أبتثجحخدذر",
        "אבגדהוזחטי",
        "कखगघङचछजझञ",
        "अआइईउऊऋ",
        "กขคงจฉชซฌญ",
        "가나다라마바사아자차",
        "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊ",
        "アイウエオカキクケコ",
        "甲乙丙丁戊己庚辛壬癸",
        "一二三四五六七八九十",
        "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    )
}
ROMAN_PARTS = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
ROMAN_PARTS |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}


def spell_count(count: int, first: str) -> str:
    """Item number `count` in the sequence that begins with `first`, such as "1", "A" or "i". DAMAGE if unknown."""
    sequence, spelled = SEQUENCES.get(first.lower(), ""), ""
    if first.isdecimal() or not first:
        return str(count) if first else ""
    if first.lower() == "i" and 0 < count < 4000:
        for value, letters in ROMAN_PARTS.items():
            times, count = divmod(count, value)
            spelled += letters * times
    elif 0 < count <= len(sequence):
        spelled = sequence[count - 1]
    return (spelled.upper() if first.isupper() else spelled) or DAMAGE
