from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranking_pipeline.names import Mention, MergeRules, match_known, merge_mentions


def lists(*texts):
    """Mentions from each model's comma-separated list."""
    picks = [(name, f"m{number}") for number, text in enumerate(texts) for name in text.split(", ")]
    return [
        Mention(name, named_by=frozenset(model for each, model in picks if each == name), picks=times)
        for name, times in Counter(name for name, _ in picks).items()
    ]


def merge(mentions, kind, **settings):
    return merge_mentions(mentions, MergeRules(kind, **settings))


def items(mentions, kind, **settings):
    members = defaultdict(set)
    for each in merge(mentions, kind, **settings).assignments:
        members[each.canonical_name].add(each.mention.name)
    return dict(members)


def vague(mentions, kind, **settings):
    return {each.mention.name for each in merge(mentions, kind, **settings).assignments if each.vague}


def near(mentions, kind, **settings):
    return [(miss.left, miss.right, miss.reason) for miss in merge(mentions, kind, **settings).near_misses]


PIZZERIAS = lists(
    "La Nova Pizzeria, Bocce Club, Gino's, La Noce, Santora's",
    "Bocce Club, La Nova, Picasso's, Local Pizzeria, Gino's",
    "La Nova, Gino's, La Nova Pizzeria, Bocce Club",
    "Imperial, Santora's, Picasso's, La Nova, Macy's Place",
)


def test_the_pizzerias():
    question = "What is the best pizzeria?"
    found = items(PIZZERIAS, "place", question=question)
    assert found.pop("La Nova") == {"La Nova", "La Nova Pizzeria"}
    assert found == {m.name: {m.name} for m in PIZZERIAS if not m.name.startswith("La Nova")}
    assert vague(PIZZERIAS, "place", question=question) == {"Local Pizzeria"}


def test_each_merge_names_its_rule():
    mentions = lists(
        "Zorvex Crema KT-4410, Zorvex Espressivo Grande",
        "Zorvex Crema KT-4410, Zorvex Espressivo Grande",
        "ZORVEX CREMA KT4410, Zorvex Espresivo Grande",
        "Zorvex 4410, Espressivo Grande",
    )
    logged = {
        a.mention.name: (a.rule, round(a.similarity, 2)) for a in merge(mentions, "product").assignments
    }
    assert logged == {
        "Zorvex Crema KT-4410": ("canonical", 1),
        "ZORVEX CREMA KT4410": ("spelling", 1),
        "Zorvex 4410": ("identity", 1),
        "Zorvex Espressivo Grande": ("canonical", 1),
        "Zorvex Espresivo Grande": ("cleanup", 0.98),
        "Espressivo Grande": ("overlap", 1),
    }


@pytest.mark.parametrize(
    ("names", "kind", "shown"),
    [
        ("Karcher, Karcher, Kärcher, ＫＡＲＣＨＥＲ", "brand", "Kärcher"),
        ("BLUEFERN, Blue-Fern, Blue Fern, blue fern", "brand", "Blue Fern"),
        ("La Nova, La Nova Pizzeria, La Nova Pizzeria", "place", "La Nova Pizzeria"),
        ("WH-1000XM5, Sony WH-1000XM5", "product", "Sony WH-1000XM5"),
    ],
)
def test_the_name_shown(names, kind, shown):
    assert list(items(lists(*names.split(", ")), kind)) == [shown]


@pytest.mark.parametrize("picks", [1, 5])
@pytest.mark.parametrize(
    ("kind", "broad", "one", "other"),
    [
        ("product", "Zorvex Crisp", "Zorvex Crisp 4 qt", "Zorvex Crisp 6 qt"),
        ("product", "Zorvex Jacket 3", "Alpine Zorvex Jacket 3", "Desert Zorvex Jacket 3"),
        ("brand", "Delta", "Delta Airlines", "Delta Hotels"),
    ],
)
def test_a_name_that_fits_two_conflicting_items_joins_neither(kind, broad, one, other, picks):
    mentions = [Mention(broad, picks=picks), Mention(one, picks=3), Mention(other, picks=2)]
    assert len(items(mentions[:2], kind)) == 1
    assert len(items(mentions, kind)) == 3
    assert [reason for *_, reason in near(mentions, kind)] == ["fits several items"] * 2


def test_a_product_known_by_two_makers_is_one_item():
    assert len(items(lists("Zorvex Lumo Q30", "Zorvex Lumo Q30", "Zorvex Q30", "Lumo Q30"), "product")) == 1
    assert len(items(lists("KT-4410", "KT-4410", "Zorvex KT-4410", "Lumo KT-4410"), "product")) == 3


@pytest.mark.parametrize(
    ("kind", "short", "long"),
    [
        ("brand", "Slate", "Zorvex Slate"),
        ("product", "Slate", "Zorvex Slate"),
        ("brand", "青禾", "白川青禾"),
        ("place", "青禾居", "北京青禾居"),
    ],
)
def test_a_word_in_front_merges_where_several_models_use_the_name_alone(kind, short, long):
    assert items(lists(short, short, long), kind) == {short: {short, long}}
    assert near(lists(short, long), kind) == [(short, long, "a word in front")]
    assert len(items(lists(short, f"{short}, {long}"), kind)) == 2


def test_a_known_name_does_not_take_in_every_name_that_holds_it():
    assert len(items(lists("Slate", "Slate", "The Slate Atlas", "Children of Slate"), "brand")) == 3
    assert len(items(lists("Virginia", "Virginia", "West Virginia"), "place")) == 2


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("place", "La Nova", "La Nova Pizzeria"),
        ("brand", "Juniper", "Juniper AI"),
        ("brand", "Sennheiser", "Senheiser"),
        ("brand", "Alien", "Aliens"),
        ("product", "Sony WH-1000XM5", "Sony 1000XM5"),
        ("tip", "Stretch", "Stretch your legs"),
    ],
)
def test_names_that_two_models_list_side_by_side_wait_for_a_person(kind, one, other):
    mentions = lists(f"{one}, {other}", f"{other}, {one}", one)
    assert len(items(mentions, kind)) == 2
    assert near(mentions, kind) == [(one, other, "listed side by side")]
    assert len(items(mentions, kind, accepted=[(one, other)])) == 1
    assert near(mentions, kind, rejected=[(one, other)]) == []


def test_a_third_spelling_does_not_join_names_listed_side_by_side():
    both = "Palmer Roofing, Palmer Roofing Inc"
    found = items(lists(both, both, *["Palmer"] * 3), "brand")
    assert not any(names >= set(both.split(", ")) for names in found.values())


def test_one_list_parts_a_firm_from_a_name_that_adds_a_word_of_its_own():
    assert len(items(lists("Zorvex", "Zorvex Payroll"), "brand")) == 1
    assert len(items(lists("Zorvex", "Zorvex, Zorvex Payroll"), "brand")) == 2
    assert len(items(lists("Zorvex", "Zorvex Payroll", "Zorvex Invoice"), "brand")) == 3


def test_a_word_that_many_names_in_the_topic_have_names_nobody():
    pair = lists("Palmer", "Palmer Glass")
    assert near(pair, "brand") == [("Palmer", "Palmer Glass", "shared words")]
    others = [Mention("Hudson Glass"), Mention("Lumo Glass")]
    assert items(pair + others, "brand")["Palmer"] == {"Palmer", "Palmer Glass"}
    assert items([*pair, *others, Mention("Palmer Mail")], "brand")["Palmer"] == {"Palmer"}


def test_the_question_says_which_words_are_the_trade_and_the_town():
    mentions = lists("Palmer", "Palmer Painters", "Palmer SD")
    assert len(items(mentions, "brand")) == 3
    assert len(items(mentions, "brand", question="Who does the best painting in San Diego?")) == 1


def test_a_model_number_in_brackets_or_in_its_field_is_the_identity():
    mentions = [
        Mention("Zorvex Duet Air Fryer (DK301)", picks=2),
        Mention("Zorvex 2-Basket Air Fryer", model="DK301 / DK401"),
        Mention("Zorvex DK301 Duet 8 Quart Family Air Fryer"),
        Mention("Zorvex Duet Air Fryer (DK401)"),
    ]
    assert sorted(map(len, items(mentions, "product").values())) == [1, 3]


def test_two_descriptions_of_one_model_do_not_split_it():
    names = ["Zorvex Pro 1000", "Zorvex Pro 1000 SweepAction", "Zorvex Pro 1000 Power Toothbrush"]
    found = items(lists(names[0], *names, "Lumo 200 Power Toothbrush"), "product")
    assert found["Zorvex Pro 1000"] == set(names)


def test_words_that_lead_up_to_the_sort_of_thing_describe_it_unless_a_model_lists_both():
    short, long = "Zorvex Mint Mattress", "Zorvex Mint Foam Mattress"
    assert len(items(lists(short, long), "product")) == 1
    assert len(items(lists(short, f"{short}, {long}"), "product")) == 2


def test_a_tip_joins_the_item_that_names_it_as_a_part():
    mentions = lists(*["AI and Robotics", "AI Ethics"] * 2, "AI Basics")
    assert items(mentions, "tip")["AI and Robotics"] == {"AI and Robotics", "AI Basics"}


def test_equal_brand_and_model_fields_outweigh_an_abbreviation():
    mentions = [Mention(name, "Zorvex", "QuietSound 45") for name in ("Zorvex QS45", "Zorvex QuietSound 45")]
    assert len(items(mentions, "product")) == 1


def test_a_name_between_two_settles_a_doubt_about_details():
    short, between, long = "Zorvex Duet", "Zorvex Duet 8 qt", "Zorvex DK301 Duet 8 qt"
    assert near(lists(short, short, long), "product") == [(short, long, "more details")]
    assert items(lists(short, short, between, long), "product") == {short: {short, between, long}}
    assert items(lists(short, short, between, long, "Zorvex Duet 10 qt"), "product")[short] == {short}


def test_no_chains():
    mentions = [
        Mention("Solar Power Storage", picks=3),
        Mention("Solar Power", picks=2),
        Mention("Solar Power Finance"),
    ]
    assert items(mentions, "tip") == {
        "Solar Power Storage": {"Solar Power Storage", "Solar Power"},
        "Solar Power Finance": {"Solar Power Finance"},
    }


def test_tips_that_one_model_lists_separately_stay_apart():
    assert len(items(lists("Stretch", "Stretch your legs"), "tip")) == 1
    assert len(items(lists("Stretch, Stretch your legs"), "tip")) == 2
    assert len(items(lists("Stretch, STRETCH"), "tip")) == 1


def test_two_names_in_one_credit_both_when_each_is_named_alone():
    merging = merge(lists("C/C++, C#", "C, C++"), "brand")
    credited = {(a.canonical_name, a.rule) for a in merging.assignments if a.mention.name == "C/C++"}
    assert credited == {("C", "split"), ("C++", "split")}
    assert items(lists("AC/DC", "Queen"), "brand") == {"AC/DC": {"AC/DC"}, "Queen": {"Queen"}}
    assert "C/C++" in items(lists("C/C++", "C, C++"), "brand", rejected=[("C/C++", "C"), ("C/C++", "C++")])


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("371 W Ferry St, Buffalo, NY 14213", "371 West Ferry Street", 1),
        ("371 Ferry St, Suite 4", "Suite 4, 371 Ferry Street", 1),
        ("371 Ferry St", "Buffalo, NY 14213", 1),
        ("371 Ferry St", "Ferry Street", 1),
        ("371 Ferry St", "N/A", 1),
        ("Hauptstraße 5, Berlin", "Hauptstr. 5", 1),
        ("北京市东城区前门大街30号", "前门大街30号", 1),
        ("371 Ferry St, Buffalo, NY 14213", "5151 Ferry St, Buffalo, NY 14213", 2),
        ("371 Ferry St Buffalo", "371 Main St Buffalo", 2),
        ("371 W Ferry St", "371 E Ferry St", 2),
        ("北京市前门大街30号", "北京市帅府园胡同9号", 2),
    ],
)
def test_a_different_street_address_is_a_conflict(one, other, count):
    for name in ("La Nova", "La Nova Pizzeria"):
        assert len(items([Mention("La Nova", address=one), Mention(name, address=other)], "place")) == count


BRANCHES = [
    Mention("La Nova", address="1 Oak St"),
    Mention("La Nova", address="9 Elm St"),
    Mention("La Nova"),
]


def test_items_that_would_share_a_name_are_told_apart():
    assert set(items(BRANCHES, "place")) == {"La Nova (1 Oak St)", "La Nova (9 Elm St)", "La Nova"}
    sizes = [Mention("Zorvex Crisp", brand="Zorvex", capacity=size) for size in ("4 qt", "4-Quart", "6 qt")]
    assert set(items(sizes, "product")) == {"Zorvex Crisp (4 qt)", "Zorvex Crisp (6 qt)"}


def test_structured_fields_identify_and_separate_products():
    kettle = Mention("Zorvex's quiet kettle", brand="Zorvex", model="Hush", capacity="1.7 L")
    assert len(items([kettle, Mention("Hush Glass Boiler", brand="ZORVEX", model="hush")], "product")) == 1
    assert len(items([kettle, Mention("Hush", brand="Zorvex", model="Hush", capacity="1 L")], "product")) == 2
    assert len(items([kettle, Mention("Hush", brand="Lumo", model="Hush")], "product")) == 2
    models = [Mention("Zorvex Kettle", brand="Zorvex", model=model) for model in ("Hush", "Roar")]
    assert set(items(models, "product")) == {"Zorvex Kettle (Hush)", "Zorvex Kettle (Roar)"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Sony", "WH-1000XM5", ""), ("", "", "")),
        (("Sony", "WH-1000XM5", "N/A"), ("Sony Corporation", "1000XM5", "30-hour battery")),
        (("Sony", "WH-1000XM5", "Standard"), ("Sony", "WH-1000XM5 Wireless", "Over-ear, 30mm")),
        (("Sony", "WH-1000XM5", "250 g"), ("Sony", "WH-1000XM5", "250 g, classic fit, in a case")),
        (("Sony", "WH-1000XM5", "Large"), ("Sony", "WH1000XM5/B", "One size")),
    ],
)
def test_fields_filled_in_loosely_split_nothing(one, other):
    mentions = [Mention("Sony WH-1000XM5", *one), Mention("Sony WH-1000XM5", *other)]
    assert list(items(mentions, "product")) == ["Sony WH-1000XM5"]


def test_an_accepted_pair_merges_against_a_conflict_and_may_name_any_member():
    mentions = lists("iPhone 15, iPhone 15 Pro", "iPhone 15, Apple iPhone 15")
    merging = merge(mentions, "product", accepted=[("apple iphone-15", "IPHONE 15 PRO")])
    assert {(a.canonical_name, a.rule) for a in merging.assignments if "Pro" in a.mention.name} == {
        ("iPhone 15", "accepted")
    }


def test_accepted_pairs_connect_through_a_name_that_is_absent():
    assert len(items(lists("Anker, 安克"), "brand", accepted=[("Anker", "AKR"), ("AKR", "安克")])) == 1


def test_a_decision_can_name_one_of_two_branches():
    found = items(BRANCHES, "place", accepted=[("La Nova", "La Nova (1 Oak St)")])
    assert len(found) == 2
    assert "La Nova (9 Elm St)" in found


def test_a_rejection_keeps_whole_groups_apart():
    mentions = lists("La Nova", "La Nova", "La Nova", "La Nova Pizzeria", "LA NOVA PIZZERIA", "The La Nova")
    settings = {"rejected": [("la nova", "la nova pizzeria")]}
    assert items(mentions, "place", **settings) == {
        "La Nova": {"La Nova", "The La Nova"},
        "La Nova Pizzeria": {"La Nova Pizzeria", "LA NOVA PIZZERIA"},
    }
    assert near(mentions, "place", **settings) == []


def test_a_rejection_holds_across_an_accepted_pair():
    mentions = lists("Lumo", "Verde", "Verde Pizzeria")
    found = items(mentions, "place", accepted=[("Lumo", "Verde")], rejected=[("Lumo", "Verde Pizzeria")])
    assert sorted(map(sorted, found.values())) == [["Lumo", "Verde"], ["Verde Pizzeria"]]


def test_a_rejection_typed_exactly_splits_one_spelling():
    mentions = lists("Blue Fern", "Blue Fern", "BLUEFERN", "Blue-Fern")
    assert items(mentions, "brand", rejected=[("Blue Fern", "BLUEFERN")]) == {
        "Blue Fern": {"Blue Fern", "Blue-Fern"},
        "BLUEFERN": {"BLUEFERN"},
    }


def test_near_misses_are_doubts_and_not_conflicts():
    mentions = lists("Zorvex Vista, Zorvex Vista Pro, Zorvex Vista 2, Lumo Kettle", "Zorvex Vista")
    assert near(mentions, "product") == [("Zorvex Vista", "Zorvex Vista 2", "one has a number")]
    assert near(lists("Mario's", "Mario's", "Maria's"), "place") == [
        ("Mario's", "Maria's", "similar spelling")
    ]


def test_vague_names():
    places = lists("Local Brewery, La Nova, Buffalo Brewery, Any good local brewery, 🍺")
    assert vague(places, "place", question="Best brewery in Buffalo?") == {
        "Local Brewery",
        "Buffalo Brewery",
        "Any good local brewery",
    }
    products = lists(
        "Sony Headphones, Purple Mattress, Kindle, Lumo, Lumo Vista, Bose QC45", "Purple Mattress"
    )
    assert vague(products, "product") == {"Sony Headphones", "Lumo"}
    assert vague(lists("附近的餐厅, 北京烤鸭店, 青禾居"), "place", question="北京哪家烤鸭店最好？") == {
        "附近的餐厅",
        "北京烤鸭店",
    }
    assert vague(lists("Home Depot, Local Bank, Go"), "brand") == {"Local Bank"}
    roofers = lists("Dallas Roofing, Roofing of Dallas LLC")
    assert vague(roofers[:1], "brand", question="Best roofing in Dallas?") == {"Dallas Roofing"}
    assert vague(roofers[1:], "brand", question="Best roofing in Dallas?") == set()
    assert vague(lists("Stocks, Technology"), "tip", question="Best investment sectors?") == set()


def test_the_literal_vague_rule():
    mentions = lists("La Nova, Pier 39, The Old Harbor Fish House")
    assert vague(mentions, "place", vague_rule="literal") == {"La Nova"}


WORDS = [
    "Zorvex",
    "lumo",
    "Lumo",
    "Pro",
    "4 qt",
    "6 qt",
    "KT-4410",
    "2",
    "Pizzeria",
    "not",
    "/",
    "青禾",
    "(1 Oak St)",
]
MENTIONS = st.builds(
    Mention,
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join),
    capacity=st.sampled_from(["", "4 qt", "6 qt"]),
    address=st.sampled_from(["", "1 Oak St", "9 Elm St"]),
    named_by=st.frozensets(st.sampled_from("abc"), min_size=1),
    picks=st.integers(1, 3),
)


@pytest.mark.parametrize("kind", ["product", "place", "tip", "brand"])
@given(mentions=st.lists(MENTIONS, max_size=14, unique=True), random=st.randoms())
def test_every_mention_is_assigned_whatever_the_order(kind, mentions, random):
    merging = merge(mentions, kind)
    assert {each.mention for each in merging.assignments} == set(mentions)
    own = {a.canonical_name for a in merging.assignments if a.rule == "canonical"}
    assert own == {each.canonical_name for each in merging.assignments}
    assert all(miss.left != miss.right and {miss.left, miss.right} <= own for miss in merging.near_misses)
    assert merge(random.sample(mentions, len(mentions)), kind) == merging


def test_names_are_recognised_among_earlier_ones():
    known = [
        "Sony WH-1000XM5",
        "Zorvex Crisp 4 qt",
        "Zorvex Crisp 6 qt",
        "Lumo Hush",
        "Lumo Hush Kettle",
        "Anker Nano",
    ]
    known += [f"Sony WH-{number}XM4" for number in range(500)]
    names = ["Sony 1000XM5", "Zorvex Crisp", "LUMO HUSH", "Lumo Hush Kettle", "Sony WH-1000XM6", "安克 Nano"]
    assert match_known(names, known, MergeRules("product", accepted=[("安克 Nano", "Anker Nano")])) == {
        "Sony 1000XM5": "Sony WH-1000XM5",
        "LUMO HUSH": "Lumo Hush",
        "Lumo Hush Kettle": "Lumo Hush Kettle",
        "安克 Nano": "Anker Nano",
    }


def test_a_rejected_or_ambiguous_name_is_not_recognised():
    rules = MergeRules("place", rejected=[("La Nova", "La Nova Pizzeria"), ("Blue Fern", "BLUEFERN")])
    assert match_known(["La Nova Pizzeria", "BLUEFERN"], ["La Nova", "Blue Fern"], rules) == {}
    assert match_known(["La Nova"], ["La Nova (1 Oak St)", "La Nova (9 Elm St)"], rules) == {}


def test_model_numbers_part_namesakes_and_find_their_own_match():
    mentions = [Mention("Norvale Fridge", model=m, picks=2) for m in ("NT18W20", "NX25B30")]
    assert items([*mentions, Mention("Norvale NT18W20")], "product") == {
        "Norvale Fridge (NT18W20)": {"Norvale Fridge", "Norvale NT18W20"},
        "Norvale Fridge (NX25B30)": {"Norvale Fridge"},
    }


def test_a_model_number_that_only_one_name_has_parts_nothing():
    mentions = [Mention("Norvale Whirl Plus", model="BN701"), Mention("Norvale Whirl Plus with Auto-Stop")]
    assert len(items(mentions, "product")) == 1


def test_a_tip_does_not_join_one_that_is_twice_as_narrow():
    mentions = lists("Project Manager", "Renewable Energy Project Manager")
    assert [reason for *_, reason in near(mentions, "tip")] == ["shared words"]
