import pytest

from ranking_pipeline.names import Mention, MergeRules, group_spellings, suffix_candidates

RULES = MergeRules("brand")


def grouped(names, normalised=None, rules=RULES):
    merging = group_spellings([Mention(name) for name in names], normalised or {}, rules)
    return {each.mention.name: (each.canonical_name, each.rule) for each in merging.assignments}


def test_only_equal_spellings_merge():
    names = ["Blue Fern", "BLUEFERN", "Blue Fernery", "Blue Fern Inc", "Karcher", "Kärcher"]
    assert grouped(names, rules=MergeRules("brand", accepted=[("Blue Fern", "Blue Fern Inc")])) == {
        "Blue Fern": ("Blue Fern", "canonical"),
        "BLUEFERN": ("Blue Fern", "spelling"),
        "Blue Fernery": ("Blue Fernery", "canonical"),
        "Blue Fern Inc": ("Blue Fern Inc", "canonical"),
        "Karcher": ("Kärcher", "spelling"),
        "Kärcher": ("Kärcher", "canonical"),
    }


def test_the_normaliser_files_names_and_splits_no_spelling():
    normalised = {"安克": "Anker", "比亚迪": "BYD", "比亞迪": "比亞迪"}
    assert grouped(["Anker", "安克", "比亚迪", "比亞迪"], normalised) == {
        "Anker": ("Anker", "canonical"),
        "安克": ("Anker", "normaliser"),
        "比亚迪": ("BYD", "normaliser"),
        "比亞迪": ("BYD", "normaliser"),
    }


def test_two_names_in_one_credit_both_when_each_is_named_alone():
    def credited(names, normalised, rules=RULES):
        merging = group_spellings([Mention(name) for name in names], normalised, rules)
        return [(each.canonical_name, each.rule) for each in merging.assignments if "/" in each.mention.name]

    names = ["C/C++", "C", "C++"]
    assert credited(names, {}) == [("C", "split"), ("C++", "split")]
    assert credited(names, {"C/C++": "C++"}) == [("C", "split"), ("C++", "split")]
    assert credited(["Anker/BYD", "安克", "BYD"], {"安克": "Anker"}) == [("Anker", "split"), ("BYD", "split")]
    assert credited(["C/C++", "C"], {}) == [("C/C++", "canonical")]
    assert credited(names, {}, MergeRules("brand", rejected=[("C/C++", "C")])) == [("C/C++", "canonical")]


def test_a_company_suffix_makes_a_candidate_and_no_merge():
    merging = group_spellings([Mention(name) for name in ("青禾有限公司", "青禾", "白川有限公司")], {}, RULES)
    assert len({each.canonical_name for each in merging.assignments}) == 3
    assert [(m.left, m.right, m.reason) for m in merging.near_misses] == [
        ("青禾", "青禾有限公司", "company suffix")
    ]


@pytest.mark.parametrize(
    ("left", "right", "proposed"),
    [
        ("Monex", "Monex Securities", True),
        ("Zorvex", "Zorvex Co., Ltd.", True),
        ("Zorvex S.A.", "The Zorvex Group", True),
        ("Zorvex", "Zorvex & Co", True),
        ("青禾", "青禾科技股份有限公司", True),
        ("マネックス", "マネックス証券", True),
        ("アオバ", "株式会社アオバ", True),
        ("Cis", "Cisco", False),
        ("Blue Fern", "Blue Fernery", False),
        ("Blue Fern", "BLUEFERN", False),
        ("C", "C++", False),
        ("Group", "Holdings", False),
    ],
)
def test_suffix_candidates(left, right, proposed):
    assert len(suffix_candidates([left, right], RULES)) == proposed


def test_a_topic_adds_suffixes():
    rules = MergeRules("brand", vocabulary={"company_suffixes": ["工作室"]})
    assert not suffix_candidates(["青禾", "青禾工作室"], RULES)
    assert suffix_candidates(["青禾", "青禾工作室"], rules)
