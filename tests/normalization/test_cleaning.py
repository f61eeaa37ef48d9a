import subprocess
import sys
import unicodedata

import polars as pl
import pytest

from normalization import clean, trace
from normalization.characters import COMPOSITION
from normalization.cleaning import make_rulebook
from normalization.profiles import load_profile
from schemas.errors import UserError
from tests.helpers import KAZAKH, ROOT, URDU

ZWNJ, NBSP = "\N{ZERO WIDTH NON-JOINER}", "\N{NO-BREAK SPACE}"
YEH, KAF, HEH = "\N{ARABIC LETTER YEH}", "\N{ARABIC LETTER KAF}", "\N{ARABIC LETTER HEH}"
VERSE = unicodedata.normalize("NFC", "قُلْ هُوَ اللَّهُ أَحَدٌ")


def misread(text, written="utf-8", read="cp1251"):
    return "".join(bytes([byte]).decode(read, "ignore") or chr(byte) for byte in text.encode(written))


# Language, rule, input, output.
REPAIRS = [
    ("ur", "bidi_controls", "\N{LEFT-TO-RIGHT ISOLATE}25kg\N{POP DIRECTIONAL ISOLATE} آٹا", "25kg آٹا"),
    ("ru", "invisible", "рес\N{SOFT HYPHEN}публика\N{ZERO WIDTH SPACE}", "республика"),
    ("ur", "idle_non_joiner", f"{ZWNJ}خوش{ZWNJ}{ZWNJ}بخت {ZWNJ}لوگ", f"خوش{ZWNJ}بخت لوگ"),
    ("ur", "whitespace", f" دو {NBSP}\tلفظ\n", "دو لفظ"),
    ("ur", "whitespace", "پہلا مصرع \r\n  دوسرا مصرع\n \n\n\nسوال", "پہلا مصرع\nدوسرا مصرع\n\nسوال"),
    (
        "ru",
        "whitespace",
        "Что  выведет?\nif x:\n    print('a  b')\ny =  1",
        "Что выведет?\nif x:\n    print('a  b')\ny = 1",
    ),
    ("ru", "composition", "Маи\N{COMBINING BREVE}", "Май"),
    ("ur", "arabic_letters", f"{KAF}و{HEH} مر{YEH}", "کوہ مری"),
    ("ur", "arabic_letters", "زکوة", "زکوۃ"),
    ("ur", "arabic_letters", "کوٸٹہ", "کوئٹہ"),
    ("ur", "arabic_letters", f"تقر{YEH}باً", "تقریباً"),
    ("ur", "arabic_letters", f"یہ {KAF}ِتاب ہے", "یہ کِتاب ہے"),
    ("ur", "arabic_letters", f"{VERSE} {KAF}س سورت م{YEH}ں ہے؟", f"{VERSE} کس سورت میں ہے؟"),
    ("ur", "yeh_with_hamza", "کوی\N{ARABIC HAMZA ABOVE}ی", "کوئی"),
    ("zh", "kangxi_radicals", "\N{KANGXI RADICAL MAN}类的", "人类的"),
    ("th", "sara_am", "น\N{THAI CHARACTER NIKHAHIT}\N{THAI CHARACTER MAI THO}า", "น้ำ"),
    ("zh", "blank", "要用___冲洗伤口", "要用____冲洗伤口"),
    ("vi", "blank", "Vật chất là.......của", "Vật chất là ____ của"),
    ("hi", "space_before_mark", "यह सही है ।", "यह सही है।"),
    ("ar", "question_mark", "ما عاصمة مصر?", "ما عاصمة مصر؟"),
    ("ur", "presentation_forms", "ﻻﮨﻮﺭ ﷺ", "لاہور ﷺ"),
    ("ur", "presentation_forms", "ﷲ، نصر اﷲ", "اللہ، نصر اللہ"),
    ("ur", "tatweel", "پاکـــستانـ", "پاکستان"),
    ("ur", "html_entities", "حضرت علی&#1555; &#x6A9;ا", "حضرت علیؓ کا"),
    ("ru", "html_entities", "&laquo;Абай&raquo;, 1942&amp;ndash;1947", "«Абай», 1942–1947"),
    ("ur", "spreadsheet_escapes", "شعر_x000D_\nمصرع", "شعر\nمصرع"),
    ("ur", "latex_escapes", "$\frac{\beta}{\rho} \times 2 \neq \tan x$", r"$\frac{\beta}{\rho} \times 2 \neq \tan x$"),
    ("ru", "mojibake", misread("Россия и Индия — страны"), "Россия и Индия — страны"),
    ("ru", "mojibake", misread("Река Иртыш").replace(NBSP, " "), "Река Иртыш"),
    ("ru", "mojibake", misread("1812 г."), "1812 г."),
    ("ru", "mojibake", misread("10 ч", read="cp1252"), "10 ч"),
    ("ru", "mojibake", misread("1941–1945"), "1941–1945"),
    ("ur", "mojibake", "یہ it" + misread("’s", read="cp1252"), "یہ it’s"),
    ("ur", "mojibake", misread("1947ء", read="cp1252"), "1947ء"),
    ("ru", "mojibake", misread("«Да»"), "«Да»"),
    ("kk", "mojibake", misread("Әл-Фараби өмірі"), "Әл-Фараби өмірі"),
    ("kk", "mojibake", misread("Қазақстан", read="latin-1"), "Қазақстан"),
    ("ru", "mojibake", misread(misread("Москва")), "Москва"),
    ("ur", "mojibake", misread("اردو زبان", read="cp1252"), "اردو زبان"),
    ("ur", "mojibake", misread("اردو کی کتاب", read="cp1256"), "اردو کی کتاب"),
    ("ur", "mojibake", misread("it’s 5°", read="cp1252"), "it’s 5°"),
    ("ru", "legacy_encoding", misread("Ёж в школе № 5 — «это» H2O", "cp1251", "latin-1"), "Ёж в школе № 5 — «это» H2O"),
    ("ru", "legacy_encoding", misread("Да", "cp1251", "cp1252"), "Да"),
    ("kk", "legacy_encoding", misread("Қазақ тілі әні", "kz1048", "cp1252"), "Қазақ тілі әні"),
    ("kk", "roman_numerals", "сынап (\N{CYRILLIC CAPITAL LETTER BYELORUSSIAN-UKRAINIAN I}) оксиді", "сынап (I) оксиді"),
    ("ru", "roman_numerals", "в начале " + "\N{CYRILLIC CAPITAL LETTER HA}" * 2 + " в?", "в начале XX в?"),
    ("kk", "lookalikes", "кiтап, гаyhар, Əлем, Iле, сy", "кітап, гауһар, Әлем, Іле, су"),
    ("ru", "lookalikes", "Poccия, ДHК, Hа столе", "Россия, ДНК, На столе"),
    ("ru", "lookalikes", "система Wind\N{CYRILLIC SMALL LETTER O}ws", "система Windows"),
    ("ru", "lookalikes", "кислота \N{CYRILLIC CAPITAL LETTER EN}2SO4", "кислота H2SO4"),
    ("ru", "lookalikes", "оксид \N{CYRILLIC CAPITAL LETTER ES}O", "оксид CO"),
    ("ru", "lookalikes", "генотип \N{CYRILLIC CAPITAL LETTER A}aBb", "генотип AaBb"),
    ("ru", "lookalikes", "с пометкой «\N{CYRILLIC CAPITAL LETTER ES}ITO»", "с пометкой «CITO»"),
    ("ru", "lookalikes", "род Pic\N{CYRILLIC SMALL LETTER IE}a растёт", "род Picea растёт"),
    ("kk", "lookalikes", "I\N{CYRILLIC SMALL LETTER ER}i мал", "Ірі мал"),
    ("kk", "lookalikes", "қалың \N{CYRILLIC SMALL LETTER IE}pic", "қалың еріс"),
    ("ru", "lookalikes", "генотип A\N{CYRILLIC SMALL LETTER A}", "генотип Aa"),
    ("ru", "lookalike_prepositions", "B каком году?", "В каком году?"),
    ("kk", "roman_numerals", "ХVІІІ-ХХ ғасырлар, темір (ІІ)", "XVIII-XX ғасырлар, темір (II)"),
    ("kk", "roman_numerals", "XVғасырда", "XV ғасырда"),
    ("ur", "question_mark", "یہ کیا ہے ?", "یہ کیا ہے؟"),
    ("ur", "question_mark", "Random Access Memory کیا ہے?", "Random Access Memory کیا ہے؟"),
    ("ur", "question_mark", "کس کا مخفف ہے CPU?", "کس کا مخفف ہے CPU؟"),
    ("ur", "question_mark", "اس کا وزن کتنا ہے (kg)?", "اس کا وزن کتنا ہے (kg)؟"),
    ("ur", "question_mark", "f(x, y) = 1,000 کا حل ہے ......?", "f(x, y) = 1,000 کا حل ہے ____؟"),
    ("ur", "comma", "عمرؓ , علیؓ, 1947ء, 1948ء", "عمرؓ، علیؓ، 1947ء، 1948ء"),
    ("ur", "comma", '"آگ", "پانی"', '"آگ"، "پانی"'),
    ("ur", "space_before_mark", "ایک ، دو ۔ کتنے ؟", "ایک، دو۔ کتنے؟"),
    ("ur", "doubled_quotes", "کتاب”” آب حیات”” کس کی ہے", "کتاب “آب حیات” کس کی ہے"),
    ("ur", "doubled_quotes", "خوشبو”” اور انکار”” کس کی ہیں", "خوشبو” اور انکار” کس کی ہیں"),
    ("ur", "lost_opener", "آب حیات”” کس کی کتاب ہے؟", "“آب حیات” کس کی کتاب ہے؟"),
    ("ur", "lost_opener", "آب حیات‘‘کس کی ہے؟", "’’آب حیات‘‘ کس کی ہے؟"),
    ("ru", "lost_opener", "3. Война и мир» написал", "3. «Война и мир» написал"),
    ("ru", "blank", "Столица……страны", "Столица ____ страны"),
    ("ru", "blank", "Вода кипит при … градусах.", "Вода кипит при ____ градусах."),
    ("ur", "blank", "یہ ______ء میں بنا", "یہ ____ء میں بنا"),
    ("ur", "blank", "5 + ..... = 8", "5 + ____ = 8"),
    ("ur", "blank", "He is_______years old.", "He is ____ years old."),
    *(
        ("ur", "blank", f"دارالحکومت {blank}ہے۔", "دارالحکومت ____ ہے۔")
        for blank in (
            "__",
            "_" * 30,
            "_ _ _ _",
            "۔۔۔",
            "۔ ۔ ۔ ۔",
            ".....",
            ". . . . .",
            "…..",
            "---",
            "——",
            "ــــ",
            "……۔۔۔",
        )
    ),
]

UNTOUCHED = {
    "ur": [
        *(
            "10⁶",
            "H₂O",
            "3¼",
            "x⁻¹",
            "۱۹۴۷",
            "١٩٤٧",
            "25,000",
            "v=√µg",
            "Â·B",
            "2Ø²",
            "p&not;q",
            "&nbsp;",
            "<br>",
            "ﷺ ﷻ",
        ),
        *("{1, 2, 3, ...}", "1 + 2 + …… + n", "0.333....", "FOR….NEXT", "a--;", "A ---> B", "1949--50", "__init__"),
        *("...", "___", "1947ـ48", "بِـ", "x = ؟", "2، 4، ؟", "5” کیل", "’’آب حیات‘‘", "”آب حیات“", "“وہ “ہاں””"),
        *(VERSE, f"{VERSE} کس سورت میں ہے؟", "فِي", "لفظ ”فِي“ کا معنی", "الْمَاءُ في الْبَيْتِ", f"خوش{ZWNJ}بخت"),
        *("Who wrote بانگ درا?", "Who was Ali (رضی اللہ عنہ)?", "ترجمہ کریں: How are you?", "a,b دونوں"),
        *(
            'علامت " ؟ " کا نام',
            'علامت "," کا نام',
            "C میں ? کا کام",
            'printf("نام?", x) کا نتیجہ',
            "اگر x = 2 تو y = ?",
        ),
        *(r"$x = .....$ کا حل", r"$\text{لمبائی}, x$", "HTML میں &lt; کا مطلب", "عبارت۔\n\nسوال؟", "12\n+3\n-----\n15"),
    ],
    "ru": [
        *("XIX век", "витамин C содержится", "AaBb", "Vср", "Eк = 5", "ЭCl", "стадия IIа", "кариотип 46, ХХ"),
        *("Х. Колумб", "Windows-приложение", "Ну... не знаю", "пр..красный", "Что это ?", "2,5", "café déjà été"),
        *("Кто написал роман Абай»?", "Точки A и B в круге", "Р», С»", "Ångström", r"$2\cdotс$"),
    ],
    "kk": ["B нүктесінде", "COның массасы", "pHы", "І. Жансүгіров", "Рі", "СІРІ", "Ні", "Сі"],
}


@pytest.mark.parametrize(("language", "rule", "given", "expected"), REPAIRS, ids=[case[1] for case in REPAIRS])
def test_a_named_rule_repairs(language, rule, given, expected):
    assert clean(given, language) == expected
    assert rule in [change.rule for change in trace(given, language)]
    assert clean(expected, language) == expected


@pytest.mark.parametrize(("language", "text"), [(code, text) for code, texts in UNTOUCHED.items() for text in texts])
def test_sound_text_is_untouched(language, text):
    assert trace(text, language) == []


def test_every_rule_has_a_case_and_is_documented():
    names = {rule.name for profile in (URDU, KAZAKH) for rule in make_rulebook(profile.text).everything}
    manual = (ROOT / "docs/reference/text.md").read_text(encoding="utf-8")

    assert names == {case[1] for case in REPAIRS}
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_composition_has_a_sign_for_every_character_that_it_could_change():
    everything = [chr(code) for code in range(0x3000)]
    joining = {
        chr(int(parts[1], 16))
        for char in everything
        if len(parts := unicodedata.decomposition(char).split()) == 2
        and "<" not in parts[0]
        and unicodedata.is_normalized("NFC", char)
    }
    unstable = [char for char in everything if not unicodedata.is_normalized("NFC", char)]
    marks = [char for char in everything if unicodedata.combining(char)]
    # Any two marks may have to change places.
    pairs = [first + second for first in marks for second in marks]

    assert pl.Series([*joining, *unstable, *pairs]).str.contains(COMPOSITION.sign).all()


def test_the_library_needs_neither_polars_nor_ftfy_for_ordinary_text():
    script = (
        "import sys, normalization; normalization.clean('کیا ?', 'ur'); print({'polars', 'ftfy'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=ROOT, text=True) == "set()\n"


def write_profile(folder, text=""):
    head = 'name = "x"\ninclude = ["urdu/labels.toml"]\nlanguages = { tr = "Turkish" }\n[text]\n'
    (folder / "x.toml").write_text(head + text, encoding="utf-8")
    return str(folder / "x.toml")


def test_a_language_with_no_text_settings_gets_the_general_rules(tmp_path):
    assert clean(" Başkent......şehridir, değil mi ?", write_profile(tmp_path)) == "Başkent ____ şehridir, değil mi ?"


@pytest.mark.parametrize(
    "setting",
    [
        'figure_cues = ["("]',
        'figure_cues = ["a(?=b)"]',
        'figure_cues = ["a*"]',
        'letters = "[a-z]"',
        'misread_as = ["utf-16"]',
    ],
)
def test_a_bad_setting_is_named(tmp_path, setting):
    with pytest.raises(UserError, match=f"text.{setting.split()[0]}"):
        load_profile(write_profile(tmp_path, setting))
