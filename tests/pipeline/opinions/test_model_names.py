import pytest

from pipeline.opinions.model_names import clean_model_name
from tests.helpers import write_jsonl
from tests.projects import make_sums

PRIVATE = {
    "/home/alice/models/small.gguf": "small.gguf",
    "alice/tiny.gguf": "tiny.gguf",
    "C:\\Users\\alice\\large": "large",
    "../alice/tuned/": "tuned",
    "~/alice/base": "base",
    "http://alice:word@example.org/v1/served?key=alice": "served",
    "https://alice.example.org": "unnamed model",
    "tuned by alice@example.org": "tuned by",
}


@pytest.mark.parametrize("name", ["claude-opus-5-6", "Qwen/Qwen3-8B", "llama3.1:8b", "model@2025.01", "My model (2)"])
def test_a_plain_name_stays(name):
    assert clean_model_name(name) == name


def test_no_folder_or_address_in_a_model_s_name_is_released(trial, imtihan, tmp_path):
    trial.write(bank=make_sums(2)).build()
    write_jsonl(tmp_path / "answers.jsonl", [{"id": "bank:0", "model": name, "answer": "100"} for name in PRIVATE])
    imtihan("check", trial.folder, "--answers", tmp_path / "answers.jsonl")
    trial.build()

    release = trial.project.release
    assert [file.name for file in release.rglob("*") if file.is_file() and b"alice" in file.read_bytes()] == []
    card = (release / "README.md").read_text(encoding="utf-8")
    assert [name for name in PRIVATE.values() if f"| {name} |" not in card] == []
