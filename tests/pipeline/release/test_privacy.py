import polars as pl
import pytest

from pipeline.release.privacy import clean_file_name, clean_urls, mask_ids

URLS = {
    "plain": ("https://quiz.example/urdu/page/2/", "https://quiz.example/urdu/page/2/"),
    "page_number": ("https://quiz.example/mcqs?page=202", "https://quiz.example/mcqs?page=202"),
    "own_script": ("https://тест.example/тарих?v=15", "https://тест.example/тарих?v=15"),
    "password": ("https://me:p@ss@quiz.example:8443/a", "https://quiz.example:8443/a"),
    "password_with_a_hash": ("https://me:12#34@quiz.example/a", "https://quiz.example/a"),
    "at_sign_in_the_path": ("https://quiz.example/@teacher", "https://quiz.example/@teacher"),
    "token": ("https://quiz.example/a?token=abc&page=2", "https://quiz.example/a?page=2"),
    "secret_by_any_name": ("https://quiz.example/a?k=abc&X-Amz-Signature=1f", "https://quiz.example/a"),
    "shared_file": ("https://drive.example/uc?id=1A2b3C4d5E6f7G8h9I0j", "https://drive.example/uc"),
    "shared_sheet": ("https://docs.google.com/spreadsheets/d/abcdef/export?format=csv", "https://docs.google.com/"),
    "random_path": ("https://cloud.example/s/q7Xk2LmP9zRt4Wb/download", "https://cloud.example/"),
    "uuid": ("https://quiz.example/123e4567-e89b-42d3-a456-426614174000", "https://quiz.example/"),
    "dated_file": ("https://b.example/2024/9th-Class/BioPaper2021_G1.pdf",) * 2,
    "encoded_words": ("https://quiz.example/%d8%a7%d8%b1%d8%af%d9%88-%d8%a7%d8%af%d8%a8/",) * 2,
    "fragment": ("https://quiz.example/a#access_token=abc", "https://quiz.example/a"),
    "session_in_the_path": ("http://quiz.example/a;jsessionid=F00/b", "http://quiz.example/a/b"),
    "token_in_the_path": ("https://quiz.example/hf_" + "a" * 34 + "/x", "https://quiz.example/"),
    "file": ("file:///home/me/bank.html", None),
    "path": ("/home/me/bank.html", None),
    "script": ("javascript:alert(1)", None),
    "none": (None, None),
}


@pytest.mark.parametrize(("url", "published"), URLS.values(), ids=URLS.keys())
def test_an_address_keeps_only_what_is_harmless(url, published):
    assert clean_urls(pl.Series([url], dtype=pl.String)).item() == published


@pytest.mark.parametrize(
    "name", ["Paper #2.pdf", "/home/me/Paper #2.pdf", "C:\\me\\Paper #2.pdf", "Paper #2.pdf?sig=a/b"]
)
def test_a_document_is_named_without_its_place(name):
    assert pl.select(clean_file_name(pl.lit(name))).item() == "Paper #2.pdf"


IDS = {
    "17": False,
    "3fa9c2/p1/q4": False,
    "https://quiz.example/q/17": False,
    "https://quiz.example/q?id=17&token=abc": True,
    "https://me:pass@quiz.example/q/17": True,
    "/home/me/scans/17.png": True,
    "../home/alice/17": True,
    "data/../../x": True,
    "mnt/Users/alice/17": True,
    "scans\\17": True,
    "alice@mail.example": True,
    "17\x1b[2J": True,
    "17\N{RIGHT-TO-LEFT OVERRIDE}": True,
    "https://docs.google.com/spreadsheets/d/abcdef/17": True,
    "3e2886093fc4-p1-q1": False,
    "نیم\N{ZERO WIDTH NON-JOINER}سال/1.2": False,
    "C:\\Users\\me\\17.png": True,
}


@pytest.mark.parametrize(("own_id", "masked"), IDS.items())
def test_an_id_that_is_a_path_or_holds_a_secret_is_hashed(own_id, masked):
    released = mask_ids(pl.DataFrame({"item_id": [f"a:{own_id}"]})).item()

    assert released.startswith("a:")
    assert (own_id not in released) == masked
