import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranking_pipeline.names import spelling_key


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "Blue Fern",
            "Blue-Fern",
            "BLUEFERN",
            " blue\u00a0fern ",
            "Blue‑Fern",
            "Blue\u200bFern",
            "Blue Fern™",
        ],
        ["Kärcher", "Karcher", "ＫＡＲＣＨＥＲ", "Ka\u0308rcher", "KÄRCHER"],
        ["比亚迪", "比亞迪"],
        ["Gino's", "Gino’s", "Gino´s", "Gino`s"],
        ["Straße", "STRASSE"],
        ["Ørsted", "Orsted"],
        ["İstanbul", "istanbul"],
        ["パナソニック", "ﾊﾟﾅｿﾆｯｸ"],
        ["C#", "C♯", "ｃ＃"],
    ],
)
def test_one_spelling(spellings):
    assert len(set(map(spelling_key, spellings))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ["C", "C++", "C#", "C--"],
        ["パン", "バン", "ハン"],
        ["ビル", "ビール"],
        ["Blue Fern", "Blue Fernery"],
        ["мой", "мои"],
        ["कल", "काल"],
        ["-", "™", "®"],
    ],
)
def test_different_spellings(names):
    assert len(set(map(spelling_key, names))) == len(names)


@given(st.text().filter(str.strip))
def test_only_a_blank_name_has_an_empty_key(name):
    assert spelling_key(name)
