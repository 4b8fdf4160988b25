"""A brand index in two languages: 12 weighted models over six weeks, with a riser and a faller."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from ranking_pipeline.sample.panel import (
    MODELS,
    NOTICE,
    Answer,
    SampleItem,
    answer,
    as_json,
    favourites,
    lines,
)

ID = "e-bike-brands"
TOPIC = {
    "method": "brand_index",
    "kind": "brand",
    "list_size": 10,
    "category": {"en": "Transport", "zh": "出行"},
    "notice": NOTICE,
    "question": {
        "en": "Which are the ten best electric bicycle brands?",
        "zh": "最好的十个电动自行车品牌是哪些？",
    },
}


@dataclass(frozen=True)
class _Brand:
    english: str
    chinese: str
    appeal: float
    lead_in_chinese: float = 0
    trend: float = 0

    def item(self, language: str) -> SampleItem:
        if language == "en":
            return SampleItem(self.english, self.appeal, trend=self.trend)
        return SampleItem(self.chinese, self.appeal + self.lead_in_chinese, trend=self.trend)


_BRANDS = (
    _Brand("Voltessa|VOLTESSA", "沃缇莎", 9, lead_in_chinese=-1.5),
    _Brand("Yunzhou Ride|YunzhouRide|Yunzhou-Ride", "云舟骑", 6.2, lead_in_chinese=3.2),
    _Brand("Marlowick", "玛洛威克", 8.8, trend=-0.9),
    _Brand("Zephrine", "泽芙岚", 3.4, lead_in_chinese=0.5, trend=1.1),
    _Brand("Lumeko|Lumeko Group", "露米珂", 7),
    _Brand("Torvane|Torvane Motors", "拓梵恩", 6.2, lead_in_chinese=-1),
    _Brand("Qinglu Wheel|QingLu Wheel", "青鹭轮", 4, lead_in_chinese=3),
    _Brand("Fernhollow|Fern Hollow", "蕨谷", 5.8, lead_in_chinese=-1.5),
    _Brand("Ostrelle", "奥丝翠", 5),
    _Brand("Pedalune", "踏月珑", 4.6, lead_in_chinese=0.5),
    _Brand("Brisko Nord|Brisko-Nord", "北朔珂", 4.2, lead_in_chinese=-1),
    _Brand("Xingtuo", "星橐", 2.4, lead_in_chinese=2),
    _Brand("Cairnway", "凯岩威", 3),
)
# Torvane and Torvane Motors are left undecided, so that there is a candidate to review.
MERGES = [
    ("Lumeko", "Lumeko Group", "accept", "The group sells bicycles under its short name."),
    *((b.english.partition("|")[0], b.chinese, "accept", "The brand's Chinese name.") for b in _BRANDS),
]

_FIRST_DAY, _WEEKS = date(2026, 1, 5), 6
_WEIGHTS = dict(zip(MODELS, (3, 3, 2, 2, 2, 1.5, 1.5, 1, 1, 1, 1, 1), strict=False))
_OUTAGE_WEEK, _DOWN = 2, ("sample/birch-2", "sample/hazel-8b")
_CHANGE_WEEK, _SUCCESSORS = 4, {"sample/juniper-1": "sample/juniper-2"}
_OPENINGS = {"en": "These are the brands that I would look at first:", "zh": "以下是十个值得考虑的品牌："}
_LINES = {
    "en": ("{rank}. {name}", "{rank}. **{name}**", "{rank}) {name}"),
    "zh": ("{rank}. {name}", "{rank}. **{name}**", "{rank}、{name}"),
}


def answers() -> Iterator[Answer]:
    for week in range(_WEEKS):
        day = (_FIRST_DAY + timedelta(weeks=week)).isoformat()
        for language in _OPENINGS:
            for seat, (founder, weight) in enumerate(_WEIGHTS.items()):
                model = _SUCCESSORS.get(founder, founder) if week >= _CHANGE_WEEK else founder
                is_down = week == _OUTAGE_WEEK and model in _DOWN
                text = "" if is_down else _list(model, seat, week, language)
                yield answer(model, day, text, language, weight=weight)


def _list(model: str, seat: int, week: int, language: str) -> str:
    entries = favourites([brand.item(language) for brand in _BRANDS], model, week, 10)
    if seat % 2:
        return as_json(entries)
    return f"{_OPENINGS[language]}\n\n{lines(_LINES[language][seat % 3], entries)}"
