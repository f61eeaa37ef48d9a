"""Profiles that are made from a language code. The sample texts are model-written."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalization import clean
from normalization.labels import Labeller
from normalization.language import find_language, index_languages
from normalization.options import is_catch_all
from normalization.profiles import load_profile
from normalization.profiles.word_lists import list_languages, load_words
from normalization.word_count import count_words
from schemas.errors import UserError
from schemas.evaluation import Wording

# Language -> "all of the above" and "none of these", as papers write them.
CATCH_ALLS = {
    "am": ("ሁሉም መልስ ናቸው", "መልስ የለም"),
    "ar": ("جميع ما سبق", "لا شيء مما سبق"),
    "az": ("Hamısı doğrudur", "Heç biri"),
    "bn": ("উপরের সবগুলো", "কোনটিই নয়"),
    "de": ("Alle genannten Antworten sind richtig", "Keine der Aussagen trifft zu"),
    "el": ("Όλα τα παραπάνω", "Κανένα από τα παραπάνω"),
    "en": ("All of the above", "None of these"),
    "es": ("Todas las anteriores son correctas", "Ninguna de las anteriores"),
    "fa": ("همه موارد فوق", "هیچ کدام"),
    "fil": ("Lahat ng nabanggit", "Wala sa nabanggit"),
    "fr": ("Toutes ces réponses", "Aucune des réponses ci-dessus"),
    "gu": ("ઉપરોક્ત તમામ", "આપેલ પૈકી એક પણ નહીં"),
    "ha": ("Dukkan na sama", "Babu ko ɗaya"),
    "he": ("כל התשובות נכונות", "אף תשובה אינה נכונה"),
    "hi": ("उपर्युक्त सभी", "इनमें से कोई नहीं"),
    "id": ("Semua jawaban benar", "Tidak ada jawaban yang benar"),
    "it": ("Tutte le precedenti", "Nessuna delle altre risposte è corretta"),
    "ja": ("上記のすべて", "いずれでもない"),
    "jv": ("Kabeh bener", "Ora ana sing bener"),
    "kk": ("Барлығы дұрыс", "Дұрыс жауабы жоқ"),
    "kn": ("ಮೇಲಿನ ಎಲ್ಲವೂ", "ಯಾವುದೂ ಅಲ್ಲ"),
    "ko": ("위의 모두", "정답 없음"),
    "ml": ("ഇവയെല്ലാം", "ഇവയൊന്നുമല്ല"),
    "mr": ("वरील सर्व", "यापैकी नाही"),
    "ms": ("Semua di atas", "Tiada jawapan yang betul"),
    "my": ("အထက်ပါအားလုံး", "တစ်ခုမှမဟုတ်ပါ"),
    "ne": ("माथिका सबै", "कुनै पनि होइन"),
    "nl": ("Alle bovenstaande antwoorden zijn juist", "Geen van bovenstaande"),
    "or": ("ଉପରୋକ୍ତ ସମସ୍ତ", "କୌଣସିଟି ନୁହେଁ"),
    "pa": ("ਉਪਰੋਕਤ ਸਾਰੇ", "ਇਹਨਾਂ ਵਿੱਚੋਂ ਕੋਈ ਨਹੀਂ"),
    "pa-Arab": ("ایہہ سارے", "کوئی وی نئیں"),
    "pl": ("Wszystkie odpowiedzi są poprawne", "Żadne z powyższych"),
    "ps": ("ټول سم دي", "هیڅ یو"),
    "pt": ("Todas as alternativas estão corretas", "Nenhuma das anteriores"),
    "ro": ("Toate cele de mai sus", "Niciuna dintre variante"),
    "ru": ("Все перечисленное", "Нет правильного ответа"),
    "sd": ("اهي سڀ", "انهن مان ڪو به نه"),
    "si": ("ඉහත සියල්ලම", "ඉහත කිසිවක් නොවේ"),
    "sw": ("Yote hapo juu", "Hakuna jibu sahihi"),
    "ta": ("மேற்கண்ட அனைத்தும்", "இவற்றில் எதுவுமில்லை"),
    "te": ("పైవన్నీ", "ఏదీ కాదు"),
    "th": ("ถูกทุกข้อ", "ไม่มีข้อใดถูก"),
    "tr": ("Yukarıdakilerin hepsi", "Hiçbiri"),
    "uk": ("Усі відповіді правильні", "Жодна з перелічених"),
    "ur": ("یہ تمام", "ان میں سے کوئی نہیں"),
    "uz": ("Barcha javoblar to‘g‘ri", "To'g'ri javob yo'q"),
    "uz-Cyrl": ("Барча жавоблар тўғри", "Тўғри жавоб йўқ"),
    "vi": ("Tất cả các đáp án trên đều đúng", "Không có đáp án nào đúng"),
    "yo": ("Gbogbo èyí tó wà lókè", "Kò sí èyíkéyìí"),
    "zh": ("以上都对", "以上说法均不正确"),
    "zh-Hant": ("以上皆是", "以上皆非"),
}


@pytest.mark.parametrize("code", list_languages())
def test_a_listed_language_knows_its_catch_alls_and_has_a_prompt(code):
    profile, words = load_profile(code), load_words(code)
    options = pl.DataFrame({"text": [*CATCH_ALLS[code], "None of these", words.question[0] + " 25"]})

    assert options.select(is_catch_all(pl.col("text"), profile)).to_series().to_list() == [True, True, True, False]
    assert not profile.unlisted
    assert profile.evaluation.prompts.get(code, Wording()).answer == words.answer[0]
    assert words.subjects.keys() <= load_profile("en").labels.subdomains.keys()
    assert words.levels.keys() <= load_profile("en").labels.levels.keys()


@pytest.mark.parametrize(
    ("code", "languages", "script", "direction", "zero", "is_listed"),
    [
        ("por_br", {"pt-BR": "Portuguese (Brazil)"}, "Latn", "ltr", "", True),
        ("hin", {"hi": "Hindi"}, "Deva", "ltr", "\N{DEVANAGARI DIGIT ZERO}", True),
        ("arb", {"arb": "Standard Arabic"}, "Arab", "rtl", "\N{ARABIC-INDIC DIGIT ZERO}", True),
        ("zh-TW", {"zh-TW": "Chinese (Taiwan)"}, "Hant", "ltr", "", True),
        ("hi-Latn", {"hi-Latn": "Hindi (Latin)"}, "Latn", "ltr", "", False),
        ("brh", {"brh": "Brahui"}, "Arab", "rtl", "\N{EXTENDED ARABIC-INDIC DIGIT ZERO}", False),
    ],
)
def test_a_code_gives_the_facts_of_its_language(code, languages, script, direction, zero, is_listed):
    profile = load_profile(code)

    assert (profile.languages, profile.script, profile.direction) == (languages, script, direction)
    assert (profile.digits[:1], not profile.unlisted) == (zero, is_listed)


@pytest.mark.parametrize("code", ["xx", "pt-XY", "pt-Abcd", "", "../urdu"])
def test_an_unknown_code_is_refused(code):
    with pytest.raises(UserError, match="is not a language code"):
        load_profile(code)


def test_a_language_s_english_name_is_answered_with_its_code():
    with pytest.raises(UserError, match='the code of Vietnamese is "vi"'):
        load_profile("vietnamese")


def test_a_profile_builds_on_a_language_and_adds_words(tmp_path):
    text = 'include = ["vi"]\ndev_items = 2\n[words]\nanswer = "Kết quả"\n[pages]\nquestion_words = ["Mục"]'
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    profile = load_profile("mine.toml", tmp_path)

    assert (profile.language, profile.dev_items) == ("vi", 2)
    assert {"Kết quả", "Đáp án", "Answer"} <= set(profile.words.answer)
    assert {"Mục", "Câu"} <= set(profile.words.question)


@pytest.mark.parametrize(
    ("code", "label", "subdomain", "level"),
    [
        ("vi", "Vật lí lớp 12", "Physics", "Grade 12"),
        ("vi", "An toàn mạng", None, None),
        ("zh", "高中物理", "Physics", "High School"),
        ("zh", "九年级化学", "Chemistry", "Grade 9"),
        ("hi", "भूगोल कक्षा १०", "Geography", "Grade 10"),
        ("pt-BR", "Educação Física 9º ano", "Physical Education", "Grade 9"),
        ("uz", "История 7 класс", "History", "Grade 7"),
        ("kls", "High School Biology, 10th grade", "Biology", "Grade 10"),
        ("en", "college_computer_science", "Computer Science", "University"),
        ("en", "Computer Architecture", None, None),
    ],
)
def test_the_general_taxonomy_reads_labels(code, label, subdomain, level):
    labeller = Labeller(load_profile(code).labels)

    assert (labeller.find_subdomain(label), labeller.find_level(label)) == (subdomain, level)


@pytest.mark.parametrize(
    ("code", "name", "found"),
    [("pt-BR", "por", "pt-BR"), ("pt-BR", "Português", "pt-BR"), ("id", "en-ID", None), ("kazakh", "ru-KZ", "ru")],
)
def test_a_source_may_name_its_language_in_any_way(code, name, found):
    assert find_language(name, index_languages(load_profile(code), {})) == found


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("भारत की राजधानी क्या है?", 5),
        ("x = 2 + 3", 5),
        ("中国的首都是哪个城市？", 5),
        ("DNA的结构", 3),
        ("เมืองหลวงของไทย", 4),
    ],
)
def test_words_are_counted_in_any_script(text, count):
    assert pl.select(count_words(pl.lit(text))).item() == count


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("zh", "虽然……但是……"),
        ("zh", "鲁迅——《呐喊》，对吗？（ ）"),
        ("zh", "例如“进行调查"),
        ("ko", "그는…… 떠났다"),
        ("he", 'מתי הוקם צה"ל'),
        ("ar", "عام 1440هـ يبدأ بـ:"),
        ("vi", "Lúa, ngô, sắn,…. là cây gì?"),
        ("fa", "می\N{ZERO WIDTH NON-JOINER}رود"),
        ("hi", "क्\N{ZERO WIDTH JOINER}ष और क्\N{ZERO WIDTH NON-JOINER}ष।।"),
        ("si", "ශ්\N{ZERO WIDTH JOINER}රී"),
    ],
)
def test_a_language_s_own_marks_stay(code, text):
    assert clean(text, code) == text


PIECES = st.sampled_from([*"人⼈…—_. ।?,ـیئํา้क्\N{ZERO WIDTH NON-JOINER}“”", "...", "است", "है"])


@given(st.sampled_from(["zh", "th", "hi", "fa", "ur", "kls"]), st.lists(PIECES, max_size=12).map("".join))
def test_cleaning_twice_equals_cleaning_once(code, text):
    once = clean(text, code)

    assert clean(once, code) == once
