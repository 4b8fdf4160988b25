import pytest

from ranking_pipeline.publish.certificates.issue import certify
from ranking_pipeline.publish.site import build
from ranking_pipeline_tests.homes import (
    BRANDS,
    add_answers,
    score_and_publish,
    worked_examples,
    write_review,
    write_topic,
)
from ranking_pipeline_tests.publish.site.sites import HOSTILE, NOTICE, copy_of


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """The worked examples, one also in Chinese, and a topic full of hostile text. Do not change it."""
    home = worked_examples(tmp_path_factory.mktemp("drawn"))
    (home.root / "settings.toml").write_text(
        '[site]\neditor = "The <test> desk"\ncontact = "fix@example.org"\n'
    )
    question = {"en": "Which is best?", "zh": "哪些品牌最好？"}
    write_topic(home, "brands", method="brand_index", list_size=10, question=question)
    write_review(home, "merges.csv", "topic,left,right,decision\nbrands,Monex,Monex Securities,accept\n")
    add_answers(home, "brands", {"a": ["BYD", "Monex"], "b": ["BYD", "Monex Securities"]}, day="2025-12-29")
    add_answers(home, "brands", BRANDS | {"d": "I cannot rank these."}, language="zh", weights={"a": 2})
    write_topic(home, "hostile", notice=NOTICE, category=HOSTILE[0], question={"en": HOSTILE[3]})
    answer = [{"name": name, "reasoning": f"{HOSTILE[0]} \u202eevil"} for name in HOSTILE]
    add_answers(home, "hostile", {"m1": answer, HOSTILE[3]: answer})
    assert score_and_publish(home) == []
    certify(home, "hostile", HOSTILE[0])
    certify(home, "brands", "Tesla", "zh")
    build(home)
    return home


@pytest.fixture
def home(drawn, tmp_path):
    return copy_of(drawn, tmp_path)
