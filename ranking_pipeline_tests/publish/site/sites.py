"""Reading a drawn site in tests."""

import csv
import html
import json
import re
import shutil

from ranking_pipeline.core.home import Home
from ranking_pipeline.publish.site import build

NOTICE = "Invented for a test & not real."
HOSTILE = [
    "</script><script>window.ran=1</script>",
    '=HYPERLINK("http://example.invalid","x")',
    "../../zorvex",
    "<img src=x onerror=window.ran=1> {{ 7*7 }} ]]>",
    "[/bold] R&D",
]


def copy_of(home, folder):
    return Home(shutil.copytree(home.root, folder / "home", symlinks=True))


def read(home, path):
    return (home.site / path).read_text(encoding="utf-8")


def text(home, path):
    """A page's words, with single spaces between elements."""
    body = read(home, path).partition("<body>")[2] or read(home, path)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def csv_rows(home, folder):
    with (home.site / folder / "ranking.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def document(home, folder):
    return json.loads(read(home, f"{folder}/ranking.json"))


def contents(home):
    return {str(f.relative_to(home.site)): f.read_bytes() for f in home.site.rglob("*") if f.is_file()}


def redrawn(home):
    return {row["path"] for row in build(home) if row["redrawn"]}


def certificate_folder(home, topic):
    bundles = home.site.glob("certificates/*/RP-*.json")
    (found,) = (f for f in bundles if json.loads(f.read_bytes())["certificate"]["topic"] == topic)
    return f"certificates/{found.stem}"
