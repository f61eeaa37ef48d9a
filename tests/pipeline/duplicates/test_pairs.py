"""Each case is two copies, as "stem | option | *answer | ...", and what must become of them."""

import pytest

from normalization.profiles import load_profile
from pipeline.duplicates import find_conflicts, group_exact, group_fuzzy
from tests.helpers import make_items

CITIES, YEARS = "لاہور | کراچی | ملتان | کوئٹہ", "1947 | 1956 | 1962 | 1973"
GASES, SIGNS = "آکسیجن | نائٹروجن | ہیلیم | میتھین", "3 | -3 | 0 | 1"
ORGANS, RIVERS = "печень | почки | сердце | лёгкие", "Ертіс | Есіл | Жайық | Іле"

# "kept apart" allows review; "apart" does not.
URDU_CASES = {
    "ocr_slip": (
        "merged",
        f"فضا میں سب سے زیادہ مقدار کس گیس کی ہے؟ | {GASES}",
        f"فضا میں سب سے زیادہ مقدار کس گیس کی ھے | {GASES}",
    ),
    "long_word_respelt": (
        "merged",
        f"فوٹوسنتھیسز میں خارج ہونے والی گیس | {GASES}",
        f"فوٹوسینتھیسز میں خارج ہونے والی گیس | {GASES}",
    ),
    "other_title_by_the_same_author": (
        "kept apart",
        "نقش کس شاعر کا مجموعہ کلام ہے؟ | *فیض | جوش | مجاز | حسرت",
        "نقد فریادی کس شاعر کا مجموعہ کلام ہے؟ | *فیض | جوش | مجاز | حسرت",
    ),
    "joined_words": ("merged", f"بادشاہی مسجد کس شہر میں ہے؟ | {CITIES}", f"باد شاہی مسجد کس شہرمیں ہے؟ | {CITIES}"),
    "joined_digits": ("merged", f"کل12سوال کس سال پوچھے گئے | {YEARS}", f"کل 12 سوال کس سال پوچھے گئے | {YEARS}"),
    "number_words": (
        "merged",
        "دو درجن میں کتنے انڈے ہیں؟ | بارہ | *چوبیس | چھتیس | چھ",
        "2 درجن میں کتنے انڈے ہیں؟ | 6 | 12 | *24 | 36",
    ),
    "thousands": (
        "merged",
        "پچیس ہزار روپے پر زکوۃ ہے | 250 | *625 | 500 | 125",
        "25,000 روپے پر زکوٰۃ ہے | 125 | 250 | 500 | *625",
    ),
    "reworded": (
        "merged",
        f"مندرجہ ذیل میں سے کون سی گیس غباروں میں بھری جاتی ہے؟ | {GASES}",
        f"____ گیس غباروں میں بھری جاتی ہے۔ | {GASES}",
    ),
    "changed_distractor": (
        "merged",
        f"مینار پاکستان کہاں واقع ہے؟ | *{CITIES}",
        "مینارِ پاکستان واقع ہے: | پشاور | کراچی | *لاہور | ملتان",
    ),
    "latex": (
        "merged",
        "x² ≤ ½ کا حل | √2 | x³ | *1/4 | 30°",
        r"$x^2 \leq \frac{1}{2}$ کا حل | $\sqrt{2}$ | $x^3$ | *$\frac{1}{4}$ | $30^\circ$",
    ),
    "answer_in_another_script": (
        "merged",
        "رقم نکالنے کی خودکار مشین | *ATM | CPU | UPS | LCD",
        "رقم نکالنے کی خودکار مشین | سی پی یو | *اے ٹی ایم | UPS | LCD",
    ),
    "same_letter_other_text": (
        "conflict",
        f"سب سے بڑی بندرگاہ کہاں ہے؟ | *{CITIES}",
        "سب سے بڑی بندرگاہ کہاں ہے؟ | *کراچی | لاہور | ملتان | کوئٹہ",
    ),
    "conflict_under_a_rewording": (
        "conflict",
        f"سٹیل مل کہاں ہے؟ | *{CITIES}",
        "سٹیل مل ____ میں ہے | لاہور | *کراچی | ملتان | کوئٹہ",
    ),
    "pointer_follows_its_options": (
        "merged",
        "توانائی کا ذریعہ ہے | سورج | ہوا | ریت | *a, b دونوں",
        "توانائی کا ذریعہ ہے | ریت | سورج | ہوا | *b, c دونوں",
    ),
    "pointer_left_behind": (
        "conflict",
        "توانائی کا ذریعہ ہے | سورج | ہوا | ریت | *a, b دونوں",
        "توانائی کا ذریعہ ہے | ریت | سورج | ہوا | *a, b دونوں",
    ),
    "pointer_spelt_out": (
        "merged",
        "قابل تجدید توانائی ہے | سورج | پانی | ریت | *الف اور ب دونوں",
        "قابل تجدید توانائی ہے | سورج | پانی | ریت | *سورج اور پانی",
    ),
    "another_name": (
        "kept apart",
        f"فیض احمد فیض کا مزار کہاں ہے؟ | *{CITIES}",
        f"حفیظ جالندھری کا مزار کہاں ہے؟ | *{CITIES}",
    ),
    "another_year": ("apart", f"1956ء کا آئین کہاں منظور ہوا؟ | {CITIES}", f"1965ء کا آئین کہاں منظور ہوا؟ | {CITIES}"),
    "another_ordinal": ("apart", f"پہلا آئین کب نافذ ہوا؟ | {YEARS}", f"دوسرا آئین کب نافذ ہوا؟ | {YEARS}"),
    "another_sign": ("apart", f"مساوات y + 3 = 0 کا حل | {SIGNS}", f"مساوات y - 3 = 0 کا حل | {SIGNS}"),
    "lost_minus": ("kept apart", f"عدد -9 کا ایک تہائی | {SIGNS}", f"عدد 9 کا ایک تہائی | {SIGNS}"),
    "exponent": ("review", f"10⁶ کا لوگارتھم ہے | {SIGNS}", f"106 کا لوگارتھم ہے | {SIGNS}"),
    "lost_variable": ("kept apart", f"مساوات 2x + 3y = 6 کا درجہ | {SIGNS}", f"مساوات 2x + 3 = 6 کا درجہ | {SIGNS}"),
    "roles_exchanged_in_a_rewording": (
        "kept apart",
        "کسی مائع کے گیس حالت میں بدلنے کا عمل | پگھلنا | تکثیف | تبخیر | تصعید",
        "گیس حالت کا مائع میں بدلنے کا عمل | پگھلنا | تکثیف | تبخیر | تصعید",
    ),
    "options_flattened_by_ocr": (
        "merged",
        "پری فکس میگا کی قدر | 10³ | 10⁶ | 10⁹ | 10¹²",
        "پری فکس میگا کی قدر | 103 | *106 | 109 | 1012",
    ),
    "another_operator": ("kept apart", "6 × 1 = ؟ | *6 | 2 | 1 | 0", "6 ÷ 1 = ؟ | *6 | 2 | 1 | 0"),
    "mixed_number": ("review", f"2 1/2 کا معکوس ہے | {SIGNS}", f"21/2 کا معکوس ہے | {SIGNS}"),
    "operands_exchanged": (
        "kept apart",
        f"اگر a = 5 اور b = 2 تو a - b | {SIGNS}",
        f"اگر a = 5 اور b = 2 تو b - a | {SIGNS}",
    ),
    "roles_exchanged": (
        "kept apart",
        "ٹھوس سے مائع میں تبدیلی | پگھلنا | جمنا | تبخیر | تصعید",
        "مائع سے ٹھوس میں تبدیلی | پگھلنا | جمنا | تبخیر | تصعید",
    ),
    "negation": (
        "apart",
        f"کون سی گیس جلنے میں مدد دیتی ہے؟ | {GASES}",
        f"کون سی گیس جلنے میں مدد نہیں دیتی ہے؟ | {GASES}",
    ),
    "negating_prefix": (
        "kept apart",
        f"زمین کی فضا میں پائی جانے والی عامل گیس | {GASES}",
        f"زمین کی فضا میں پائی جانے والی غیرعامل گیس | {GASES}",
    ),
    "birth_and_death": ("apart", f"حالی کی پیدائش کہاں ہوئی؟ | *{CITIES}", f"حالی کی وفات کہاں ہوئی؟ | *{CITIES}"),
    "one_letter_in_a_short_word": (
        "kept apart",
        f"ہاری کس شہر میں لکھا گیا | {CITIES}",
        f"ناری کس شہر میں لکھا گیا | {CITIES}",
    ),
    "chemical_ending": ("kept apart", f"سلفیٹ آئن پر چارج | {SIGNS}", f"سلفائٹ آئن پر چارج | {SIGNS}"),
    "case_of_a_symbol": ("kept apart", f"Co میں ایٹموں کی تعداد | {SIGNS}", f"CO میں ایٹموں کی تعداد | {SIGNS}"),
    "vowel_marks": (
        "kept apart",
        "لفظ عالِم کے معنی | دنیا | دانا | جھنڈا | غم",
        "لفظ عالَم کے معنی | دنیا | دانا | جھنڈا | غم",
    ),
    "the_mark_is_the_question": (
        "kept apart",
        "رموز اوقاف میں (؛) کا نام | سکتہ | وقفہ | رابطہ | ختمہ",
        "رموز اوقاف میں (:) کا نام | سکتہ | وقفہ | رابطہ | ختمہ",
    ),
    "stem_alone": ("apart", f"لیاقت علی خان شہید ہوئے | {YEARS}", f"لیاقت علی خان شہید ہوئے | {CITIES}"),
    "generic_stem": (
        "apart",
        "کون سا لفظ باقیوں سے مختلف ہے؟ | آم | کیلا | سیب | آلو",
        "کون سا لفظ باقیوں سے مختلف ہے؟ | آم | کیلا | سیب | گاجر",
    ),
    "another_right_option": (
        "review",
        "کون سی نوبل گیس ہے؟ | *ہیلیم | آکسیجن | کلورین | میتھین",
        "کون سی نوبل گیس ہے؟ | *نیون | آکسیجن | کلورین | میتھین",
    ),
    "unlisted_synonym": (
        "review",
        f"پاکستان کی پہلی ریل گاڑی کہاں سے چلی | *{CITIES}",
        f"پاکستان کی پہلی ریل گاڑی کہاں سے روانہ ہوئی | *{CITIES}",
    ),
}
KAZAKH_CASES = {
    "ru_reworded": (
        "merged",
        f"Какой орган вырабатывает желчь? | *{ORGANS}",
        "Желчь вырабатывается органом: | сердце | легкие | *Печень | почки",
    ),
    "ru_number_word": (
        "merged",
        "Сколько камер в сердце двух лягушек? | 4 | *6 | 8 | 2",
        "Сколько камер в сердце 2 лягушек? | две | четыре | *шесть | восемь",
    ),
    "ru_decimal_comma": (
        "merged",
        "Масса 0,5 моль воды | *9 г | 18 г | 4,5 г | 36 г",
        "Масса 0.5 моль воды | 4.5 г | *9 г | 18 г | 36 г",
    ),
    "ru_negation": (
        "apart",
        f"К органам выделения относятся | {ORGANS}",
        f"К органам выделения не относятся | {ORGANS}",
    ),
    "ru_negating_prefix": (
        "kept apart",
        f"Укажите парный внутренний орган человека | {ORGANS}",
        f"Укажите непарный внутренний орган человека | {ORGANS}",
    ),
    "ru_opposite_prefix": ("kept apart", f"При гипертонии страдает | {ORGANS}", f"При гипотонии страдает | {ORGANS}"),
    "ru_letter_that_is_a_preposition": (
        "kept apart",
        f"Витамин С запасает | {ORGANS}",
        f"Витамин В запасает | {ORGANS}",
    ),
    "ru_chemical_ending": (
        "kept apart",
        "Общая формула алканов | CnH2n | CnH2n+2 | CnH2n-2 | CnHn",
        "Общая формула алкенов | CnH2n | CnH2n+2 | CnH2n-2 | CnHn",
    ),
    "ru_genotype": (
        "kept apart",
        "Расщепление при скрещивании Аа и Аа | 3:1 | 1:1 | 1:2:1 | нет",
        "Расщепление при скрещивании Аа и аа | 3:1 | 1:1 | 1:2:1 | нет",
    ),
    "ru_unkeyed_changed_option": (
        "review",
        f"Парный внутренний орган человека | {ORGANS}",
        "Парный внутренний орган человека | печень | яичник | сердце | лёгкие",
    ),
    "kk_russian_keyboard": (
        "merged",
        f"Астана қаласы қай өзеннің жағасында? | {RIVERS}",
        f"Астана каласы қай озеннің жагасында? | {RIVERS}",
    ),
    "kk_reworded": (
        "merged",
        "Абай қай жылы туған? | *1845 | 1835 | 1841 | 1904",
        "Абайдың дүниеге келген жылы: | 1835 | 1841 | *1845 | 1904",
    ),
    "kk_birth_and_death": (
        "apart",
        "Абай қай жылы туған? | 1845 | 1835 | 1841 | 1904",
        "Абай қай жылы қайтыс болған? | 1845 | 1835 | 1841 | 1904",
    ),
    "kk_negating_suffix": (
        "kept apart",
        f"Каспий теңізі алабына құятын өзен | {RIVERS}",
        f"Каспий теңізі алабына құймайтын өзен | {RIVERS}",
    ),
    "kk_negated_vague_word": ("kept apart", f"Балқаш алабына жатады | {RIVERS}", f"Балқаш алабына жатпайды | {RIVERS}"),
    "kk_conflict": (
        "conflict",
        f"Балқашқа құятын өзен | *{RIVERS}",
        "Балқашқа құятын өзен: | *Іле | Есіл | Жайық | Ертіс",
    ),
    "translated_fillers": (
        "apart",
        "2x + 5 = 11, x табыңыз | *3 | 4 | 5 | 6",
        "2x + 5 = 11, найдите, чему равен x | *3 | 4 | 5 | 6",
    ),
    "ru_one_letter_is_the_subject": (
        "review",
        "Столица Исландии | Осло | Дублин | Рейкьявик | Вена",
        "Столица Ирландии | Осло | Дублин | Рейкьявик | Вена",
    ),
    "ru_initials": (
        "merged",
        "Кто написал роман «Путь Абая»? | *М. Ауэзов | С. Муканов | Г. Мусрепов | Б. Майлин",
        "Автор романа Путь Абая | *Мухтар Ауэзов | С. Муканов | Г. Мусрепов | Беимбет Майлин",
    ),
    "kk_voiced_root": (
        "merged",
        "Қазақстан тәуелсіздігін қай жылы алды? | 1990 | 1991 | 1993 | 1995",
        "Қазақстан қашан тәуелсіздік алды? | 1990 ж. | 1991 ж. | 1993 ж. | 1995 ж.",
    ),
    "ru_numbered_statements": (
        "merged",
        "Верно ли: 1) кит дышит лёгкими; 2) акула — рыба? | только первое | только второе | *1 и 2 | неизвестно",
        "Верно ли: 1) кит дышит лёгкими; 2) акула — рыба? | неизвестно | только первое | *1 и 2 | только второе",
    ),
    "another_numeral_in_the_answer": (
        "review",
        "При каком императоре продали Аляску? | *Александр I | Павел I | Пётр I | Николай I",
        "При каком императоре продали Аляску? | *Александр II | Павел I | Пётр I | Николай I",
    ),
    "another_letter_in_the_answer": (
        "review",
        "Недостаток чего вызывает цингу у моряков? | *витамин А | белок | жир | йод",
        "Недостаток чего вызывает цингу у моряков? | *витамин С | белок | жир | йод",
    ),
    "one_more_thing_in_the_answer": (
        "review",
        "Какой орган вырабатывает пищеварительные ферменты? | *желудок | почки | сердце | лёгкие",
        "Какой орган вырабатывает пищеварительные ферменты? | *желудок и кишечник | почки | сердце | лёгкие",
    ),
    "translation": (
        "apart",
        "Абай қай жылы туған? | *1845 | 1835 | 1841 | 1904",
        "В каком году родился Абай? | *1845 | 1835 | 1841 | 1904",
    ),
}
# The answer is the same and the wrong options are not.
POETS, WRITERS = "*Пушкин | Фет | Блок | Есенин", "Гоголь | *Пушкин | Чехов | Бунин"
ORGANS_TOO = "желудок | *печень | селезёнка | мозг"
ONE_FACT_CASES = {
    "short_stem": ("merged", f"Кто написал «Полтаву»? | {POETS}", f"Автор «Полтавы» | {WRITERS}"),
    "added_word": (
        "merged",
        f"Какой орган вырабатывает желчь? | *{ORGANS}",
        f"Какой орган человека вырабатывает желчь? | {ORGANS_TOO}",
    ),
    "other_words": (
        "review",
        f"Какой орган вырабатывает желчные кислоты? | *{ORGANS}",
        f"Орган, где идёт выработка желчных кислот | {ORGANS_TOO}",
    ),
    "next_title": ("kept apart", f"Кто написал «Полтаву»? | {POETS}", f"Кто написал «Метель»? | {WRITERS}"),
    "stem_needs_its_options": ("review", f"Кто из перечисленных лицеист? | {POETS}", f"Кто из них лицеист | {WRITERS}"),
    "negative_stem": ("review", f"Не декабрист | {POETS}", f"Кто не декабрист? | {WRITERS}"),
    "all_of_other_options": (
        "review",
        "Функции печени человека | синтез белка | запас гликогена | выработка желчи | *все перечисленное",
        "Функции печени человека: | детоксикация | обмен железа | депо крови | *все перечисленное",
    ),
    "another_name_with_the_same_count": (
        "review",
        "Сколько ног у кота? | 2 | *4 | 6 | 8",
        "Сколько ног у кита? | 2 | *4 | 6 | 8",
    ),
    "another_count": (
        "kept apart",
        "Число видов молекул | *2 | 3 | 4 | 5",
        "Количество типов молекул | *2 | 1 | 6 | 7",
    ),
}
ZH, HI = "长江 | 黄河 | 珠江 | 淮河", "गंगा | यमुना | नर्मदा | कावेरी"
TH, VI = "เชียงใหม่ | ภูเก็ต | ขอนแก่น | สงขลา", "Hà Nội | Huế | Đà Nẵng | Cần Thơ"
# These languages have a short word list or none.
SCRIPT_CASES = {
    "zh_spacing": ("zh", "merged", f"中国最长的河流是（ ） | {ZH}", f"中国 最长的河流是？ | {ZH}"),
    "zh_added_word": ("zh", "review", f"中国最长的河流是 | *{ZH}", f"中国境内最长的河流是 | *{ZH}"),
    "zh_other_character": ("zh", "kept apart", f"中国流域面积最大的河流是 | {ZH}", f"中国流域面积最小的河流是 | {ZH}"),
    "zh_negation": ("zh", "apart", f"注入太平洋的河流是 | *{ZH}", f"不注入太平洋的河流是 | *{ZH}"),
    "zh_order": ("zh", "review", f"从四川流向湖北的河流是 | *{ZH}", f"从湖北流向四川的河流是 | *{ZH}"),
    "zh_longer_answer": (
        "zh",
        "review",
        "马克思主义哲学的基础是 | *唯物主义 | 唯心主义 | 二元论 | 不可知论",
        "马克思主义哲学的基础是 | *辩证唯物主义 | 唯心主义 | 二元论 | 不可知论",
    ),
    "zh_reworded": (
        "zh",
        "review",
        f"中国最长的河流是 | *{ZH}",
        "在中国，最长的河流叫什么 | 辽河 | *长江 | 海河 | 汉江",
    ),
    "ja_one_kana": ("ja", "kept apart", f"日本でいちばんながいかわ | {ZH}", f"日本でいちばんなかいかわ | {ZH}"),
    "th_spacing": ("th", "merged", f"จังหวัดใดปลูกข้าวมากที่สุด | {TH}", f"จังหวัดใด ปลูกข้าว มากที่สุด ____ | {TH}"),
    "th_tone": ("th", "kept apart", f"จังหวัดใดมีป่ามากที่สุด | *{TH}", f"จังหวัดใดมีป้ามากที่สุด | *{TH}"),
    "hi_punctuation": (
        "hi",
        "merged",
        f"भारत की सबसे लंबी नदी कौन सी है? | {HI}",
        f"भारत की सबसे लंबी नदी कौन-सी है। | {HI}",
    ),
    "hi_virama": ("hi", "kept apart", f"कर्म शब्द किस नदी से जुड़ा है | *{HI}", f"करम शब्द किस नदी से जुड़ा है | *{HI}"),
    "hi_added_word": ("hi", "review", f"भारत की सबसे लंबी नदी | *{HI}", f"दक्षिण भारत की सबसे लंबी नदी | *{HI}"),
    "hi_long_word_respelt": (
        "hi",
        "merged",
        f"इलाहाबाद किस नदी के किनारे है | *{HI}",
        f"इलाहबाद किस नदी के किनारे है | *{HI}",
    ),
    "hi_negating_prefix": ("hi", "review", f"सबसे सुरक्षित नदी कौन सी है | {HI}", f"सबसे असुरक्षित नदी कौन सी है | {HI}"),
    "hi_negating_prefix_same_answer": ("hi", "review", f"सुरक्षित नदी है | *{HI}", f"असुरक्षित नदी है | *{HI}"),
    "en_changed_letter": ("en", "review", f"Charge of a sulfate ion | *{SIGNS}", f"Charge of a sulfite ion | *{SIGNS}"),
    "en_stands_alone": (
        "en",
        "merged",
        f"The capital of Vietnam is | *{VI}",
        "The capital of Vietnam is: | Oslo | *Hà Nội | Rome | Lima",
    ),
    "en_needs_its_options": (
        "en",
        "review",
        f"Which of the following is a capital? | *{VI}",
        "Which of the following is a capital? | Bergen | *Hà Nội | Milan | Cusco",
    ),
    "vi_case": ("vi", "merged", f"Thủ đô của Việt Nam là | {VI}", f"THỦ ĐÔ CỦA VIỆT NAM LÀ: | {VI}"),
    "vi_tone": ("vi", "kept apart", f"Thành phố nào bán gạo nhiều | *{VI}", f"Thành phố nào bàn gạo nhiều | *{VI}"),
    "yo_tone": ("yo", "kept apart", f"Kí ni ìtumọ̀ ọkọ́ | *{VI}", f"Kí ni ìtumọ̀ ọkọ̀ | *{VI}"),
    "unlisted_negation": (
        "fi",
        "review",
        f"Mikä näistä kaupungeista on ollut maan pääkaupunki | {VI}",
        f"Mikä näistä kaupungeista ei on ollut maan pääkaupunki | {VI}",
    ),
    "unlisted_generic_stem": (
        "fi",
        "review",
        "Mikä sana ei kuulu joukkoon? | *auto | koira | kissa | lehmä",
        "Mikä sana ei kuulu joukkoon? | *auto | omena | päärynä | luumu",
    ),
    "unlisted_generic_stem_other_answer": (
        "fi",
        "review",
        "Mikä sana ei kuulu joukkoon? | *auto | koira | kissa | lehmä",
        "Mikä sana ei kuulu joukkoon? | auto | *koira | kissa | bussi",
    ),
}
CASES = {
    **{name: ("ur", *case) for name, case in URDU_CASES.items()},
    **{name: ("kk", *case) for name, case in (KAZAKH_CASES | ONE_FACT_CASES).items()},
    **SCRIPT_CASES,
}


def read_copy(line):
    question, *options = line.split(" | ")
    answer = next((at for at, option in enumerate(options) if option.startswith("*")), None)
    return {"question": question, "options": [option.lstrip("*") for option in options], "answer": answer}


@pytest.mark.parametrize("order", [1, -1], ids=["forward", "backward"])
@pytest.mark.parametrize(("language", "expected", "first", "second"), CASES.values(), ids=CASES.keys())
def test_pair(language, expected, first, second, order):
    profile = load_profile(language)
    items = make_items(*map(read_copy, (first, second)[::order]))

    grouped, review = group_fuzzy(group_exact(items, profile), profile)

    if grouped["item_id"].n_unique() == 1:
        found = "conflict" if len(find_conflicts(grouped, profile)) else "merged"
    else:
        found = "review" if review.height else "apart"
    assert found in (("review", "apart") if expected == "kept apart" else (expected,))
