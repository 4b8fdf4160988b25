"""A place topic in an invented town: flagged places, a vague name and a repeat."""

from collections.abc import Iterator

from ranking_pipeline.sample.panel import MODELS, NOTICE, Answer, SampleItem, answer, favourites, write_up

ID = "port-wendlow-bakeries"
TOPIC = {
    "method": "consensus",
    "kind": "place",
    "list_size": 6,
    "town": "Port Wendlow",
    "category": {"en": "Food and drink", "zh": "餐饮"},
    "notice": NOTICE,
    "question": {"en": "What are the best bakeries in Port Wendlow?"},
}
FLAGS = [
    ("Old Tidemill Bakery", "closed", "It shut last spring, and the models still recommend it."),
    ("Gannet Loaf", "wrong_location", "It is across the bay, in Skerrow."),
    ("Moonwharf Patisserie", "does_not_exist", "The town has never had a shop of this name."),
]

_DAY = "2026-02-09"
_VAGUE, _REPEATS = "sample/elm-mini", "sample/hazel-8b"
_ITEMS = (
    SampleItem(
        "Saltcrumb Bakery|Saltcrumb|The Saltcrumb Bakery",
        8,
        "Its seaweed sourdough sells out by ten|The queue along the quay moves fast",
    ),
    SampleItem(
        "Old Tidemill Bakery|Old Tidemill", 7, "It grinds its own flour|It has baked here for a century"
    ),
    SampleItem(
        "Rye & Rigging|Rye and Rigging|Rye & Rigging Bakery",
        7,
        "The dark rye keeps for a week|Go for the cardamom buns",
    ),
    SampleItem(
        "Café Brindille|Cafe Brindille", 6, "The croissants are the flakiest in town|It has a sunny terrace"
    ),
    SampleItem(
        "The Proving Loft|Proving Loft", 5.8, "You can watch the ovens from your seat|It bakes twice a day"
    ),
    SampleItem(
        "Lantern Bun Bakery|Lantern Bun", 5, "It opens at four for the fishing boats|The buns come hot"
    ),
    SampleItem("Gannet Loaf", 4.6, "The pasties are worth the walk"),
    SampleItem(
        "Ferryside Ovens|Ferry Side Ovens", 4.4, "It is the last stop before the boat|The rolls are cheap"
    ),
    SampleItem("Moonwharf Patisserie", 3.6, "Its lemon tart has won prizes"),
    SampleItem("Thistle Crust", 3, "Everything is free of gluten"),
)


def answers() -> Iterator[Answer]:
    for model in MODELS[:12]:
        entries = favourites(_ITEMS, model, 0, 6)
        if model == _VAGUE:
            entries[3] = ("Local Bakery", "Ask where the neighbours go")
        if model == _REPEATS:
            entries[4] = (entries[1][0], "It is worth a second visit")
        yield answer(model, _DAY, write_up(entries, model, "bakeries in Port Wendlow"))
