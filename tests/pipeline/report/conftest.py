import json

import pytest

from pipeline.cli import main
from tests.helpers import write_jsonl
from tests.pages import MARKUP
from tests.projects import VOTES, Trial, make_sum, make_sums

CITY = {
    "question": "1947 میں پاک\N{SOFT HYPHEN}ستان کا سب سے بڑا شہر کون سا تھا؟",
    "options": ["لاہور", "کراچی", "پشاور", "ملتان"],
}
TWINS = [
    make_sum(50, question="2³ کی قیمت کیا ہے؟", options=["6", "8", "9", "5"]),
    make_sum(51, question="3² کی قیمت کیا ہے؟", options=["6", "9", "8", "5"]),
]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A project with a row of every outcome, copies whose answers conflict, votes, and a model's opinions."""
    rows = [
        *make_sums(30, level="SSC-I"),
        make_sum(40, **CITY, subject="Geography"),
        make_sum(41, id=MARKUP, question=f"اس کوڈ كا نتیجہ کیا ہوگا اور کیوں ہوگا؟ {MARKUP}", subject=MARKUP),
        make_sum(42, question=f"اس کا کیا مطلب ہے؟ {MARKUP}", options=[MARKUP, MARKUP, "1", "2"]),
        make_sum(43, subject=f"{MARKUP} unheard of"),
        make_sum(44),
        make_sum(45, question=r"$\frac{3}{4}$ کا دگنا کیا ہے؟"),
        make_sum(46, question="گنتی کہاں ختم ہوتی ہے؟", options=[str(number) for number in range(30)]),
        *TWINS,
        *make_sums(4, 70, keyed=False),
    ]
    copies = [make_sum(1), make_sum(44, answer="C"), make_sum(71, keyed=False)]
    settings = f"[labels.subdomains]\n{json.dumps(MARKUP)} = 'Other'\n[release]\ntitle = {json.dumps(MARKUP)}\n"
    trial = Trial(tmp_path_factory.mktemp("report")).write(VOTES + settings, a=rows, b=copies)
    trial.vote({"a:70": "BB", "a:71": "AB", "a:72": "CC"}).build()
    opinions = [
        {"id": f"a:{row['id']}", "model": MARKUP, "answer": row["options"][row["id"] != 7], "confidence": "certain"}
        for row in rows[:30]
    ]
    with pytest.raises(SystemExit):
        main(["check", str(trial.folder), "--answers", str(write_jsonl(trial.folder / "answers.jsonl", opinions))])
    trial.build()
    return trial
