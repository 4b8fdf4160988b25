"""A tip topic: one piece of advice in several wordings, and two that contradict each other."""

from collections.abc import Iterator

from ranking_pipeline.sample.panel import MODELS, NOTICE, Answer, SampleItem, answer, favourites, write_up

ID = "houseplant-tips"
TOPIC = {
    "method": "consensus",
    "kind": "tip",
    "list_size": 5,
    "category": {"en": "Home", "zh": "家居"},
    "notice": NOTICE,
    "question": {"en": "What are the best tips for keeping houseplants alive?"},
}

_DAY = "2026-02-09"
_MISTS, _NEVER_MISTS = MODELS[8:11], MODELS[11:13]
_ITEMS = (
    SampleItem(
        "Check the soil before watering|Check soil before watering|Always check the soil before watering",
        8.5,
        "More plants drown than dry out|A finger tells you more than a calendar",
    ),
    SampleItem(
        "Use pots with drainage holes|Use a pot with drainage holes|Use Pots With Drainage Holes",
        7.5,
        "Roots rot in standing water|Spare water needs a way out",
    ),
    SampleItem(
        "Give bright indirect light|Give bright, indirect light|Give them bright indirect light",
        7,
        "Most of them evolved under trees|Noon sun through glass scorches",
    ),
    SampleItem("Water less in winter|Water less in the winter", 5.5, "Growth slows when the days are short"),
    SampleItem("Inspect for pests weekly|Inspect weekly for pests", 5, "A few mites are easy to wash off"),
    SampleItem("Keep away from radiators|Keep them away from radiators", 4.8, "Hot, dry air browns the tips"),
    SampleItem("Feed only in the growing season", 4.2, "Unused fertiliser builds up as salt"),
    SampleItem("Repot when roots circle", 3.8, "One size larger is enough"),
)


def answers() -> Iterator[Answer]:
    for model in MODELS[4:18]:
        entries = favourites(_ITEMS, model, 0, 5)
        if model in _MISTS:
            entries[3] = ("Mist the leaves", "Ferns like damp air")
        if model in _NEVER_MISTS:
            entries[3] = ("Don't mist the leaves", "Wet foliage invites mould")
        yield answer(model, _DAY, write_up(entries, model, "houseplant care"))
