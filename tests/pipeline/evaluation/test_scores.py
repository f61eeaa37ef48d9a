import polars as pl
import pytest

from normalization.profiles import load_profile
from pipeline.evaluation.scores import LABELS, find_negations, score_run
from pipeline.util.intervals import find_interval
from schemas.evaluation import Board, Setup
from tests.helpers import KAZAKH, URDU

NEGATIONS = {
    "russian_not": (KAZAKH, "ru", "Что НЕ является газом?", True),
    "kazakh_what": (KAZAKH, "kk", "Атом дегеніміз не?", False),
    "kazakh_not": (KAZAKH, "kk", "Қайсысы металл емес?", True),
    "part_of_a_word": (KAZAKH, "ru", "Какого цвета небо?", False),
    "only_in_the_passage": (KAZAKH, "ru", "Он не пришёл.\n\nКто герой рассказа?", False),
    "urdu_not": (URDU, "ur", "کون سی دھات نہیں؟", True),
    "urdu_plain": (URDU, "ur", "کون سی دھات ہے؟", False),
}


@pytest.mark.parametrize(("profile", "language", "text", "negated"), NEGATIONS.values(), ids=NEGATIONS.keys())
def test_negation(profile, language, text, negated):
    assert find_negations([(text, language)], profile) == [negated]


@pytest.mark.parametrize(
    ("right", "items", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))]
)
def test_interval_is_wilsons(right, items, interval):
    assert find_interval(right, items) == pytest.approx(interval, abs=5e-5)


def test_confidence_is_set_against_accuracy_and_length():
    answers = pl.DataFrame(
        {
            "choice": ["A"] * 4,
            "right": [True, False, False, False],
            "confidence": [0.95, 0.95, 0.25, 0.25],
            "characters": [10, 900, 25, 26],
            "negation": [False, True, False, False],
            "options": [4, 4, 5, 5],
            "examples": [0, 1, 3, 3],
        }
        | {name: ["x", None, "x", "x"] for name in LABELS}
    )
    setup = Setup(model="m", backend="hf", arguments={}, prompt="english", shots=3, chat_template=False)

    run = score_run(answers, Board(release="r", subset="s", items=4, test_items=4), setup)

    def table(name, field="accuracy"):
        return [(score.label, score.items, pytest.approx(getattr(score, field))) for score in run.by[name]]

    assert table("confidence") == [("0 to 30%", 2, 0), ("over 90%", 2, 0.5)]
    assert table("characters", "confidence") == [("0 to 25", 2, 0.6), ("25 to 50", 1, 0.25), ("over 800", 1, 0.95)]
    assert table("level") == [("x", 3, 1 / 3), (None, 1, 0)]
    assert table("negation") == [("without negation", 3, 1 / 3), ("with negation", 1, 0)]
    assert (run.calibration_error, run.chance, run.short_of_shots) == pytest.approx((0.35, 0.225, 2))


def test_a_negation_is_found_in_a_script_without_spaces():
    assert find_negations([("ข้อใดไม่ถูกต้อง", "th"), ("ข้อใดถูกต้อง", "th")], load_profile("th")) == [True, False]
