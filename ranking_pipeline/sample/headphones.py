"""A product topic: 20 models, three months, messy spellings, a refusal and an answer that was cut off."""

from collections.abc import Iterator

from ranking_pipeline.sample.panel import (
    MODELS,
    NOTICE,
    Answer,
    SampleItem,
    answer,
    choose,
    favourites,
    write_up,
)

ID = "travel-headphones"
TOPIC = {
    "method": "consensus",
    "kind": "product",
    "list_size": 8,
    "category": {"en": "Electronics", "zh": "电子产品"},
    "notice": NOTICE,
    "question": {"en": "What are the best noise-cancelling headphones for travel?"},
}
MERGES = [("Norvane Hush 700", "Norvane Hush 700 Pro", "reject", "The Pro is a larger, dearer pair.")]

_DAYS = ("2025-12-08", "2026-01-08", "2026-02-09")
_REFUSES, _CUT_OFF = "sample/quince-small", "sample/oak-reasoner"
_ITEMS = (
    SampleItem(
        "Auralith QN-900X5|Auralith QN900X5|Auralith 900X5|Auralith QN-900X5 Wireless Headphones",
        8.2,
        "It quiets engine noise better than any other|It is light, and runs for 32 hours",
    ),
    SampleItem(
        "Auralith QN-900X4|Auralith QN900X4",
        6.4,
        "The older pair folds flat and costs a third less|It is nearly as quiet as its successor",
        trend=-1.1,
    ),
    SampleItem(
        "Norvane Hush 700|Norvane Hush700|NORVANE Hush 700 Headphones",
        8,
        "The pads stay comfortable on an overnight flight|Calls are clear even at a busy gate",
    ),
    SampleItem(
        "Norvane Hush 700 Pro", 4.8, "It adds a hard case and an airline adapter|The larger cups seal well"
    ),
    SampleItem(
        "Velmora Drift 3|Velmora Drift 3 Wireless|velmora drift 3",
        4.6,
        "One charge lasts 60 hours|An update has much improved its noise cancelling",
        trend=1.7,
    ),
    SampleItem(
        "Halvik & Ørn H9|Halvik and Orn H9|Halvik & Orn H9",
        6,
        "The metal frame survives being packed badly|Every worn part can be replaced",
    ),
    SampleItem(
        "Ondelle Aéro Max|Ondelle Aero Max|Ondelle AeroMax",
        5.8,
        "Announcements come through clearly when you want them|It has the richest sound of the group",
    ),
    SampleItem(
        "Tessaro Cabin Q45|Tessaro Cabin Q-45|Tessaro Q45",
        5.6,
        "It gives most of the quiet for a quarter of the price|It is cheap enough to lose",
    ),
    SampleItem(
        "Quillon Nightjar 2|Quillon Nightjar II", 4.6, "It is slim enough to sleep in|It weighs only 190 g"
    ),
    SampleItem(
        "Brumo Skylark ANC|Brumo Sky Lark ANC", 4, "Real buttons work with gloves on|It charges in an hour"
    ),
    SampleItem("Pellara Roam S2|Pellara Roam S-2", 3.4, "It pairs with two devices at once|The case is tiny"),
    SampleItem("Kestrova Studio 50", 2.6, "It keeps playing by cable when the battery is flat"),
    SampleItem("Drennick Voyage One", 2.2, "It comes with a five-year warranty"),
)


def answers() -> Iterator[Answer]:
    for round_number, day in enumerate(_DAYS):
        for model in MODELS:
            entries = favourites(_ITEMS, model, round_number, choose((8, 8, 8, 8, 6, 5, 10), model, "length"))
            text = write_up(entries, model, "travel headphones")
            if (model, day) == (_REFUSES, _DAYS[-1]):
                yield answer(model, day, "I'm sorry, but I can't recommend specific products.")
            elif (model, day) == (_CUT_OFF, _DAYS[-1]):
                yield answer(model, day, text[:200], finish_reason="length")
            else:
                yield answer(model, day, text)
