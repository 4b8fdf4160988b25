"""Draws the parts whose inputs changed, checks them, and swaps the whole site in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.config.settings import Settings, load_settings
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.pages import structured_data
from ranking_pipeline.core.pages.drawing import Renderer
from ranking_pipeline.core.pages.folders import design_hash
from ranking_pipeline.core.pages.parts import Drawer, Files, Part
from ranking_pipeline.core.pages.reading import Row
from ranking_pipeline.core.queries import open_warehouse
from ranking_pipeline.core.record import Record
from ranking_pipeline.measured.site import measured_parts
from ranking_pipeline.panel.site import panel_parts
from ranking_pipeline.publish.site.certificate_pages import certificate_parts, issued_certificates
from ranking_pipeline.publish.site.folder import SiteFolder
from ranking_pipeline.publish.site.general_pages import general_parts
from ranking_pipeline.publish.site.rankings import published_rankings

PARTS_AT_ONCE = 200


def build(home: Home, *, from_scratch: bool = False) -> list[Row]:
    """Brings `site/` up to the warehouse. Returns each file's path and size, and whether it was redrawn."""
    settings = load_settings(home)
    with Record(home).lock("site"), open_warehouse(home) as db:
        look = digest(design_hash(), settings.site.model_dump())
        parts = {digest(look, part.draw.__name__, part.inputs): part for part in _parts(home, db, settings)}
        editions = SiteFolder(home)
        editions.clear_others()
        manifest = {} if from_scratch else editions.intact_parts()
        stale = {key: part for key, part in parts.items() if key not in manifest}
        if manifest.keys() != parts.keys():
            try:
                with editions.draft({key: files for key, files in manifest.items() if key in parts}) as draft:
                    mismatches = []
                    for key, files in _draw(db, Renderer(settings.site), stale):
                        mismatches += structured_data.mismatches(files)
                        draft.add(key, files)
                    if mismatches:
                        raise structured_data.StructuredDataError(mismatches)
            except OSError as error:
                raise UserError(f"{home.site} could not be drawn, and is as it was: {error}") from error
            manifest = draft.manifest
    rows = [
        {"path": path, "bytes": size, "redrawn": key in stale}
        for key, files in manifest.items()
        for path, size in files.items()
    ]
    return sorted(rows, key=lambda row: (not row["redrawn"], row["path"]))


def file_inputs(home: Home) -> str:
    """A hash of what pages take straight from people's files, and not by way of the warehouse."""
    links = {topic.id: topic.links for topic in load_topics(home).by_id.values() if topic.links}
    return digest(load_settings(home).model_dump(include={"site", "rules", "measured"}), links)


def _parts(home: Home, db: DuckDBPyConnection, settings: Settings) -> Iterator[Part]:
    certificates = issued_certificates(db)
    rankings = published_rankings(home, db, certificates)
    yield from panel_parts(home, db, rankings)
    yield from measured_parts(rankings)
    yield from certificate_parts(home, certificates, rankings)
    yield from general_parts(db, settings, rankings, certificates)


def _draw(
    db: DuckDBPyConnection, renderer: Renderer, parts: Mapping[str, Part]
) -> Iterator[tuple[str, Files]]:
    by_drawer = defaultdict[Drawer, list[str]](list)
    for key, part in parts.items():
        by_drawer[part.draw].append(key)
    for draw, keys in by_drawer.items():
        for start in range(0, len(keys), PARTS_AT_ONCE):
            batch = keys[start : start + PARTS_AT_ONCE]
            yield from zip(batch, draw(db, renderer, [parts[key].inputs for key in batch]), strict=True)
