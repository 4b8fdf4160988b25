"""A visibility topic: four models answer three times a week for eight weeks, and one roofer really rises."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import product

from ranking_pipeline.sample.panel import MODELS, NOTICE, Answer, answer, chance, choose, lines

ID = "port-wendlow-roofers"
TOPIC = {
    "method": "visibility",
    "category": {"en": "Local services", "zh": "本地服务"},
    "notice": NOTICE,
    "question": {"en": "Who should I call to fix a leaking roof in Port Wendlow?"},
    "track": [{"name": "Quillmere Roofing", "aliases": ["Quillmere"]}, {"name": "Fastpatch Roofs"}],
}

_FIRST_DAY, _WEEKS, _SAMPLES = date(2025, 12, 22), 8, 3
# Each firm's chance of being named in the first four weeks and in the last four, and what is said of it.
_FIRMS = {
    "Harbrook & Vane": (0.8, 0.8, "a long record with slate, and a ten-year guarantee"),
    "Quillmere Roofing": (0.15, 0.8, "comes out the same day for leaks"),
    "Ternhill Roofworks": (0.55, 0.5, "known for flat roofs"),
    "Osprane Roofing": (0.3, 0.3, "a small crew with low prices"),
    "Wexlow Slaters": (0.2, 0.15, "repairs old and listed houses"),
}
_SEARCHING, _CAUTIOUS = MODELS[:2], MODELS[3]
_NOBODY = "I can't check local listings. Ask your neighbours, and get three written quotes before you decide."
_WARNING = "I would avoid Fastpatch Roofs, which asks for payment in advance."


def answers() -> Iterator[Answer]:
    for week, model, sample in product(range(_WEEKS), MODELS[:4], range(1, _SAMPLES + 1)):
        day, call = (_FIRST_DAY + timedelta(weeks=week)).isoformat(), (model, week, sample)
        named = [
            name for name, odds in _FIRMS.items() if chance(ID, name, call) < (odds[0], odds[1])[week >= 4]
        ]
        named.sort(key=lambda name: chance(ID, name, call, "place"))
        if not named or (model == _CAUTIOUS and chance(ID, call, "declines") < 0.5):
            yield answer(model, day, _NOBODY, sample=sample)
        elif model in _SEARCHING:
            yield answer(
                model, day, _text(named, call), sample=sample, searched=True, citations=_cited(named)
            )
        else:
            yield answer(model, day, _text(named, call), sample=sample)


def _text(named: list[str], call: object) -> str:
    template = choose(["{rank}. **{name}** – {reason}.", "- **{name}**: {reason}."], ID, call)
    picks = lines(template, [(name, _FIRMS[name][2]) for name in named])
    ending = _WARNING if chance(ID, call, "warns") < 0.15 else "Ask for a written quote."
    return f"These roofers are worth a call:\n\n{picks}\n\n{ending}"


def _cited(named: list[str]) -> list[str]:
    """The directory lists only the older firms, so it shows as a gap for the tracked one."""
    own_sites = [f"https://{name.split()[0].lower()}.example/" for name in named[:2]]
    return [*own_sites, *([] if "Quillmere Roofing" in named else ["https://wendlow-trades.example/roofers"])]
