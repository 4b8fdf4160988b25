"""A certificate's number: 80 bits of a hash, so it stands for one name in one snapshot and nothing else."""

import re
import unicodedata
from collections.abc import Mapping
from textwrap import wrap
from typing import Any

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import digest

_DIGITS = 20


def number_of(content_hash: str, item: Mapping[str, Any]) -> str:
    """Two measured models can have one name, so their record ids count too."""
    return _grouped(digest("certificate", content_hash, item["name"], *item.get("record_ids", ()))[:_DIGITS])


def as_issued(typed: str) -> str:
    """Case, spaces, dashes and the prefix do not matter."""
    digits = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed)).upper().removeprefix("RP")
    if not re.fullmatch(f"[0-9A-F]{{{_DIGITS}}}", digits):
        raise UserError(
            f"'{typed}' is not a certificate number, which looks like {_grouped('0' * _DIGITS)}. "
            "To check a downloaded bundle, give it with --bundle."
        )
    return _grouped(digits)


def _grouped(digits: str) -> str:
    return "-".join(["RP", *wrap(digits.upper(), 4)])
