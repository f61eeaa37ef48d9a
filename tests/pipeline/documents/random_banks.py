"""Write random questions in a random layout, format and way of keying, with or without typists' slips."""

import random
from dataclasses import dataclass, field

import docx
import pymupdf

from tests.papers import FONT

WORDS = ["river", "Lena", "өзен", "город", "12", "3,5", "(ml)", "x²", "north", "of", "в", "salt", "-4", "50%", "Na+"]
NUMBERS = ["{}. ", "{}) ", "{}.", "Question {}: ", "Вопрос {}. ", "{}-сұрақ. ", "Soru {}) ", "Q1.{}: ", "({}) ", ""]
ALPHABETS = ["ABCDE", "abcde", "АБВГД", "абвгд", "АВСДЕ", "ABSDE", "12345"]
LABELS = ["{}) ", "{}. ", "({}) ", "{})", "{}: "]
KEY_LINES = ["Answer: {}", "Ответ: {}) {}", "Correct answer - {}", "Oikea: {}", "ANS={}", "Жауабы: {1}", "Ans. ({})"]
KEYINGS = ["line", "before", "after", "bold", "list", "grid", "file", "first", "sign"]
SLIPS = ["label", "option", "number", "twice", "key", "mark", "heading", "question", "swap", "wrap", "glue"]


@dataclass
class Bank:
    """`keys` gives the right option's text by the code in its stem. A paragraph is its text and whether it is bold."""

    questions: list = field(default_factory=list)
    paragraphs: list = field(default_factory=list)
    key_file: str = ""
    first_is_key: bool = False
    suffix: str = ".txt"


def make_bank(seed, *, slips):
    dice = random.Random(seed)
    keying, size, count = dice.choice(KEYINGS), dice.choice([4, 4, 5]), dice.randint(14, 22)
    bank = Bank(first_is_key=keying == "first" or dice.random() < 0.2)
    bank.suffix = dice.choice([".docx", ".md"] if keying == "bold" else [".txt"] * 5 + [".docx", ".pdf"])
    is_listed = keying in ("list", "grid", "file")
    number = dice.choice([form for form in NUMBERS if not is_listed or (form and "Q1" not in form)])
    letters, label, key_line = dice.choice(ALPHABETS), dice.choice(LABELS), dice.choice(KEY_LINES)
    if letters == "12345":
        # Markdown would count the questions and their options as one list.
        bank.suffix = bank.suffix.replace(".md", ".docx")
        label, key_line = "{}) ", dice.choice(KEY_LINES[:3])
    signs = dice.choice([("- ", "+ "), ("<variant>", "<variantright>"), ("[ ] ", "[x] "), ("o ", "• ")])
    is_signed = keying == "sign" or (keying == "first" and dice.random() < 0.5)
    in_a_row = not is_signed and keying != "bold" and bank.suffix != ".pdf" and dice.random() < 0.2
    gap, is_explained = dice.random() < 0.5, keying == "line" and dice.random() < 0.3
    papers = dice.choice([1, 1, 2]) if number else 1
    lists = []
    for paper in range(papers):
        bank.paragraphs += [(f"Variant {paper + 1}", False), ("", False)]
        keys = [at % size for at in range(count)]
        dice.shuffle(keys)
        keys = [0] * count if keying == "first" else keys
        lists.append([letters[key] for key in keys])
        slip = None
        for at, key in enumerate(keys):
            # Nothing could show that a question has the number of a missing one, so slips are not neighbours.
            slip = dice.choice(SLIPS) if slips and not slip and dice.random() < 0.25 else None
            stem = f"What is z{paper}x{at}z {_make_phrase(dice)}?"
            options = [f"{_make_phrase(dice)} w{dice.randrange(100)}{place}" for place in range(size)]
            bank.questions.append((stem, options, key))
            odd = dice.randrange(size)
            heads = [label.format(letter) for letter in letters[:size]]
            if is_signed:
                heads = [signs[keying == "sign" and place == key] for place in range(size)]
            if slip == "label":
                heads[odd] = dice.choice(["", heads[odd - 1]]) if not is_signed else ""
            marked = {key, odd} if slip == "mark" else set() if slip == "key" else {key}
            rows = []
            for place, (head, text) in enumerate(zip(heads, options, strict=True)):
                mark = place in marked
                typed = "*" * (mark and keying == "before") + head + text + " +" * (mark and keying == "after")
                rows.append((typed, mark and keying == "bold"))
            if slip == "option" and keying != "first":
                del rows[odd]
            if slip == "swap" and not is_signed and keying != "first":
                rows[1:3] = rows[2:0:-1]
            if slip == "wrap":
                rows.insert(odd + 1, ("And so on", False))
            if slip == "glue":
                rows[:2] = [(rows[0][0] + " " + rows[1][0], False)]
            if in_a_row:
                rows = [("\t".join(text for text, _ in rows[start : start + 2]), False) for start in (0, 2, 4)]
                rows = [row for row in rows if row[0]]
            shown = "" if slip == "number" else number.format(at + (slip != "twice"))
            if keying == "line" and slip != "key":
                rows.append((key_line.format(letters[key], options[key]), False))
                rows += [("Explanation: it is so.", False)] * is_explained
            if slip != "question":
                heading = [("Rivers of the north", False)] * (slip == "heading")
                bank.paragraphs += [*heading, (shown + stem, False), *rows, *[("", False)] * gap]
    if is_listed:
        text = "\n".join(_write_keys(paper, keys, keying, dice) for paper, keys in enumerate(lists))
        bank.key_file = text if keying == "file" else ""
        bank.paragraphs += [] if keying == "file" else [(line, False) for line in f"\nAnswers\n{text}".split("\n")]
    return bank


def _make_phrase(dice):
    return " ".join([dice.choice(WORDS[:5]), *dice.choices(WORDS, k=dice.randint(0, 3))])


def _write_keys(paper, keys, keying, dice):
    numbers = [str(at + 1) for at in range(len(keys))]
    if keying == "grid":
        rows = [" ".join(row[start : start + 12]) for start in (0, 12) for row in (numbers, keys)]
    else:
        sign = dice.choice([". ", "-", ") ", ": "])
        pairs = [number + sign + key for number, key in zip(numbers, keys, strict=True)]
        step = dice.choice([1, 5])
        rows = [", ".join(pairs[start : start + step]) for start in range(0, len(pairs), step)]
    return "\n".join([f"Variant {paper + 1}", *rows])


def save_bank(bank, folder):
    path = folder / f"bank{bank.suffix}"
    if bank.suffix == ".docx":
        document = docx.Document()
        for text, is_bold in bank.paragraphs:
            document.add_paragraph().add_run(text).bold = is_bold
        document.save(path)
    elif bank.suffix == ".pdf":
        with pymupdf.open() as document:
            for start in range(0, len(bank.paragraphs), 40):
                page = document.new_page()
                writer = pymupdf.TextWriter(page.rect)
                for at, (text, _) in enumerate(bank.paragraphs[start : start + 40]):
                    writer.append((60, 130 + 14 * at), text, font=FONT, fontsize=11)
                writer.write_text(page)
            document.save(path)
    else:
        lines = (f"**{text}**" if is_bold else text for text, is_bold in bank.paragraphs)
        path.write_text(("\n\n" if bank.suffix == ".md" else "\n").join(lines), encoding="utf-8")
    return path
