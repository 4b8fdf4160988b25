"""The offline sample: a whole home in which every model, answer, product and place is invented."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

import tomli_w

from ranking_pipeline.sample import bakeries, e_bikes, headphones, houseplants, measured, roofers
from ranking_pipeline.sample.panel import NOTICE

_TOPICS = (headphones, bakeries, houseplants, e_bikes, roofers)
_DECIDED = ("sample", "2026-02-10")


def files() -> dict[str, str]:
    """The text of each file, by its path in the home. The same on every call and machine."""
    settings = {"site": {"title": {"en": "Sample rankings (invented)", "zh": "示例榜单（虚构）"}}}
    merges = [(t.ID, *row[:-1], *_DECIDED, row[-1]) for t in (headphones, e_bikes) for row in t.MERGES]
    flags = [(bakeries.ID, name, flag, *_DECIDED, why) for name, flag, why in bakeries.FLAGS]
    home = {
        "settings.toml": f"# {NOTICE['en']}\n\n{tomli_w.dumps(settings)}",
        "review/merges.csv": _csv([("topic", "left", "right", "decision", "who", "when", "why"), *merges]),
        "review/flags.csv": _csv([("topic", "name", "flag", "who", "when", "why"), *flags]),
    }
    for topic in _TOPICS:
        home[f"topics/{topic.ID}.toml"] = tomli_w.dumps(topic.TOPIC)
        rows = ({"topic": topic.ID, **answer} for answer in topic.answers())
        home[f"imports/{topic.ID}.jsonl"] = "".join(
            json.dumps(row, ensure_ascii=False) + "\n" for row in rows
        )
    return home | measured.files()


def _csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
