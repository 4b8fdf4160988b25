"""`site` is a link to one edition in `.site/`, since one rename replaces a link, but not a folder."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.files import write_whole
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.pages.parts import Files

# Per part's fingerprint, the size of each of its files.
Manifest = dict[str, dict[str, int]]

_PUBLIC, _MANIFEST = "public", "manifest.json"
_OUR_FILE = "panel-changes.html"


class SiteFolder:
    """The caller holds the site's lock."""

    def __init__(self, home: Home) -> None:
        self._link, self._store = home.site, home.root / ".site"
        self._current = home.site.resolve().parent
        is_ours = home.site.is_symlink() or (home.site / _OUR_FILE).exists()
        if not is_ours and (home.site.is_file() or any(home.site.glob("*"))):
            raise UserError(f"{home.site} holds files that are not a site of ours. Move it out of the way.")

    def intact_parts(self) -> Manifest:
        """The parts of the published edition whose files are all still there, and whole."""
        if self._current.parent != self._store.resolve():
            return {}
        try:
            manifest: Manifest = json.loads((self._current / _MANIFEST).read_bytes())
        except (OSError, ValueError):
            return {}
        public = self._current / _PUBLIC
        return {
            part: files
            for part, files in manifest.items()
            if all(_size(f"{public}/{path}") == size for path, size in files.items())
        }

    def clear_others(self) -> None:
        """The edition that was replaced, and drafts that a kill left behind."""
        published = self._link.resolve().parent.name
        for edition in self._store.glob("*"):
            if edition.name != published:
                shutil.rmtree(edition, ignore_errors=True)

    @contextmanager
    def draft(self, kept: Manifest) -> Iterator["Draft"]:
        """A new edition. It shares the kept files with the published one, which it replaces at the end."""
        edition = self._store / uuid.uuid4().hex
        draft, published = Draft(edition / _PUBLIC, dict(kept)), self._current / _PUBLIC
        try:
            for files in kept.values():
                for path in files:
                    os.link(f"{published}/{path}", draft.place(path))
            yield draft
            write_whole(edition / _MANIFEST, json.dumps(draft.manifest).encode())
        except BaseException:
            shutil.rmtree(edition, ignore_errors=True)
            raise
        link = edition / "link"
        link.symlink_to(draft.folder.relative_to(self._link.parent))
        if self._link.is_dir() and not self._link.is_symlink():
            # Copying a home can turn the link into a folder.
            self._link.rename(self._store / uuid.uuid4().hex)
        link.replace(self._link)
        self.clear_others()


class Draft:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._made = set[str]()

    def add(self, part: str, files: Files) -> None:
        for path, data in files.items():
            # Never into a file that is there: the published edition may share it.
            with Path(self.place(path)).open("xb") as file:
                file.write(data)
        self.manifest[part] = {path: len(data) for path, data in files.items()}

    def place(self, path: str) -> str:
        if (parent := path.rpartition("/")[0]) not in self._made:
            (self.folder / parent).mkdir(parents=True, exist_ok=True)
            self._made.add(parent)
        return f"{self.folder}/{path}"


def _size(path: str) -> int | None:
    try:
        return os.stat(path).st_size  # noqa: PTH116 (a Path per file would cost more than the call)
    except OSError:
        return None
