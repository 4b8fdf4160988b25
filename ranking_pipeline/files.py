"""Reading people's files, and writing ours so that a crash never leaves half of one."""

import os
import uuid
from pathlib import Path

from charset_normalizer import from_bytes

from ranking_pipeline.errors import UserError

MAX_FILE_BYTES = 1 << 30
# What editors and spreadsheets save in, for English and Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252", "gb18030"]


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise UserError(f"{path}: larger than the limit of {limit >> 20:,} MiB")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}") from error


def decode(data: bytes, source: str) -> str:
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(
        matches, key=lambda each: b"\0" in data or "utf_8" not in each.could_be_from_charset, default=None
    )
    if match is None:
        raise UserError(f"{source}: not a text file. Save it as UTF-8.")
    return str(match)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(draft: Path, path: Path) -> None:
    sync(draft)
    draft.replace(path)
    sync(path.parent)


def write_whole(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        move_into_place(draft, path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise UserError(
            f"{path}: cannot be written: {error.strerror}. What was stored before is intact."
        ) from error
