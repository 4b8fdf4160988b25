"""Reads a TOML file into a model, with errors that name the file, the line and the key."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from ranking_pipeline.errors import UserError, did_you_mean
from ranking_pipeline.files import decode, read_bytes

MAX_TOML_BYTES = 1 << 20
# Ids become folder names and partition keys, where `__` separates the language.
ID_PATTERN = r"[^\W_]+(?:[-_.][^\W_]+)*"

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")]
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: not valid TOML: {error}") from error
    except RecursionError as error:
        raise UserError(f"{path}: nested too deeply") from error


def checked(model: type[Model], values: Mapping[str, Any], path: Path) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        lines = [
            _describe(model, path, found["type"], found["loc"], found["msg"]) for found in error.errors()
        ]
        raise UserError("\n".join(lines)) from error


def _text(path: Path) -> str:
    return decode(read_bytes(path, MAX_TOML_BYTES), str(path))


def _describe(model: type[BaseModel], path: Path, kind: str, at: tuple[int | str, ...], message: str) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in at if part != "[key]")
    if kind == "missing":
        return f"{path}: the key '{key}' is missing"
    where = f"{path}{_line_of(at, path)}"
    if kind == "extra_forbidden":
        return f"{where}: unknown key '{key}'{did_you_mean(str(at[-1]), list(_keys_of(model)))}"
    return f"{where}: {key + ': ' if key else ''}{message.removeprefix('Value error, ')}"


def _line_of(at: tuple[int | str, ...], path: Path) -> str:
    """Walks down the text along the key's path, since the TOML parser keeps no positions."""
    text, starts = _text(path) if path.exists() else "", list[int]()
    position: int | None = None
    for part in at:
        if isinstance(part, int):
            position = starts[part] if part < len(starts) else position
            continue
        key = re.compile(rf"(?m)(?:^|[{{,.])[ \t\[]*[\"']?{re.escape(part)}[\"']?[ \t]*[=\].]")
        starts = [match.start() for match in key.finditer(text, position or 0)]
        position = starts[0] if starts else position
    return "" if position is None else f", line {text.count(chr(10), 0, position) + 1}"


def _keys_of(annotation: object) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from _keys_of(field.annotation)
    for inner in get_args(annotation):
        yield from _keys_of(inner)
