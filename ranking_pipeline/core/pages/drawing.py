"""Fills templates. All text is escaped, and every link within the site is relative, so it opens from disk."""

import re
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, StrictUndefined
from rich.console import Console
from rich.text import Text

from ranking_pipeline.core.config.site import SiteSettings
from ranking_pipeline.core.config.translated import Translated, in_language
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.pages.folders import template_loader
from ranking_pipeline.core.pages.wording import Wording, interface_language
from ranking_pipeline.core.plain_text import for_terminal
from ranking_pipeline.core.rounding import rounded


class Renderer:
    def __init__(self, site: SiteSettings) -> None:
        self.site = site

    def site_in(self, language: str) -> dict[str, Any]:
        texts = {
            key: in_language(value, language) for key, value in self.site if isinstance(value, Translated)
        }
        return dict(self.site) | texts

    def draw(self, template: str, path: str, language: str, /, **values: Any) -> dict[str, bytes]:
        root, interface = "../" * path.count("/"), interface_language(language)
        text = (
            _environment(interface)
            .get_template(template)
            .render(
                values,
                site=self.site_in(interface),
                path=path,
                root=root,
                general=root + general_folder(interface),
            )
        )
        return {path: printable(text).encode()}


def printable(text: str) -> str:
    """Without the characters that would reverse a line of the page, or that no SVG may hold."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return for_terminal(lines).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def general_folder(interface: str) -> str:
    """Where the pages that belong to no one ranking are, in that language."""
    return "" if interface == "en" else f"{interface}/"


@lru_cache(maxsize=1 << 14)
def fixed(value: float, places: int = 2) -> str:
    return f"{rounded(value, places):,f}"


def short(value: float) -> str:
    """A figure with no more digits than it needs."""
    return fixed(value, 3).rstrip("0").rstrip(".") if not 0 < abs(value) < 0.1 else f"{value:.3g}"


def percent(share: float, places: int = 0) -> str:
    return f"{fixed(100 * share, places)}%"


@lru_cache(maxsize=1 << 10)
def anchor(model: str) -> str:
    return f"model-{digest(model)[:10]}"


def is_web_address(text: str | None) -> bool:
    """Only these become links: a model could cite `javascript:`."""
    return bool(re.fullmatch(r"https?://\S+", text or "", re.IGNORECASE))


def is_email_address(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.+-]+@[\w.-]+", text))


def wrapped(text: str, columns: int) -> list[str]:
    """Lines for an SVG, which wraps nothing itself. A Chinese character takes two columns."""
    return [line.plain.strip() for line in Text(" ".join(text.split())).wrap(Console(), columns)]


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=template_loader(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    wording = Wording(language)
    environment.globals |= {
        "lang": language,
        "t": wording.phrase,
        "term": wording.term,
        "measure": wording.measure,
        "comma": wording.phrase(", ", "、"),
        "general_folder": general_folder,
    }
    environment.filters |= {each.__name__: each for each in (fixed, short, percent, anchor, wrapped)}
    environment.filters |= {"day": wording.day, "month": wording.month, "in_script": wording.in_script}
    environment.tests |= {"web_address": is_web_address, "email_address": is_email_address}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment
