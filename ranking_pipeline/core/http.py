"""One HTTP exchange with a keyed JSON service: bounded in time, size and depth, the key blanked out."""

import asyncio
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home

MAX_REPLY_BYTES = 4 << 20
MAX_REPLY_DEPTH = 64
# Anything shorter is a local server's placeholder, such as `ollama`, and may well be a word of an answer.
_SHORTEST_KEY = 8
_MESSAGE_CHARS = 300


@dataclass(frozen=True)
class Exchange:
    """`failure` says why there is no whole body. `value` is the body as JSON, if it is that."""

    status: int | None = None
    body: str = ""
    value: Any = None
    failure: str = ""
    retry_after_s: float | None = None
    reached: bool = True
    timed_out: bool = False
    over_limit: bool = False


def read_key(home: Home, variable: str) -> str | None:
    key = home.secret(variable) if variable else None
    if key and not re.fullmatch(r"[!-~]+", key):
        raise UserError(f"{variable} holds a space or a character that no key has. Paste the key again.")
    return key


def new_client() -> httpx.AsyncClient:
    # No time-outs of its own: a server that trickles blank lines defeats them, so `exchange` has a deadline.
    return httpx.AsyncClient(timeout=None, limits=httpx.Limits(max_connections=None))


async def exchange(
    client: httpx.AsyncClient,
    url: str,
    *,
    headers: Mapping[str, str],
    key: str | None,
    deadline_s: float,
    body: str | None = None,
    max_bytes: int = MAX_REPLY_BYTES,
) -> Exchange:
    """POSTs `body`, or GETs if there is none. Whatever goes wrong is a result, never an error."""
    status, wait, received, failure = None, None, bytearray(), ""
    reached, timed_out = True, False
    method, headers = ("POST", {**headers, "Content-Type": "application/json"}) if body else ("GET", headers)
    try:
        async with (
            asyncio.timeout(deadline_s),
            client.stream(method, url, headers=headers, content=body) as got,
        ):
            status, wait = got.status_code, _seconds(got.headers.get("Retry-After", ""))
            async for chunk in got.aiter_bytes():
                received += chunk
                if len(received) > max_bytes:
                    failure = f"the reply is larger than the limit of {max_bytes >> 20} MiB"
                    break
    except TimeoutError:
        failure, timed_out = f"timed out at the deadline of {deadline_s:g} s", True
    except (httpx.ConnectError, httpx.InvalidURL) as error:
        failure, reached = f"cannot connect: {error}", False
    except httpx.HTTPError as error:
        failure = f"the connection broke: {error or type(error).__name__}"
    text = _without_key(received[:max_bytes].decode("utf-8-sig", errors="replace"), key)
    value, too_deep = (None, "") if failure else _as_json(text)
    failure, over_limit = _without_key(failure, key) or too_deep, bool(too_deep) or len(received) > max_bytes
    return Exchange(status, text, value, failure, wait, reached, timed_out, over_limit)


def at(value: Any, *path: str | int) -> Any:
    """What a JSON value holds along a path; None where it has another shape."""
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = at(value, *path)
    # JSON can spell half a surrogate pair, which no Parquet file can hold.
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def amount_at(value: Any, *path: str | int) -> float | None:
    """A count or a price, sent as a number or a string. Not-a-number and the -1 of `varies` are None."""
    try:
        amount = float(at(value, *path))
    except (TypeError, ValueError, OverflowError):
        return None
    return amount if 0 <= amount < 1e15 else None


def in_brief(message: str) -> str:
    return " ".join(message.split())[:_MESSAGE_CHARS]


def _without_key(text: str, key: str | None) -> str:
    if not key or len(key) < _SHORTEST_KEY:
        return text
    # As it is, or with any of its characters escaped for JSON or a URL.
    spellings = (rf"(?:\\*{re.escape(c)}|(?i:\\+u00{ord(c):02x}|%{ord(c):02x}))" for c in key)
    return re.sub(r"(?<!\\)" + "".join(spellings), "[key]", text)


def _as_json(text: str) -> tuple[Any, str]:
    too_deep = f"the reply is nested more than {MAX_REPLY_DEPTH} levels deep"
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        return None, too_deep
    except ValueError:
        return None, ""
    level = [value]
    for _ in range(MAX_REPLY_DEPTH):
        containers = [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)]
        level = [inner for container in containers for inner in container]
    return (None, too_deep) if any(isinstance(v, dict | list) for v in level) else (value, "")


def _seconds(retry_after: str) -> float | None:
    if (seconds := amount_at(retry_after)) is not None:
        return seconds
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
