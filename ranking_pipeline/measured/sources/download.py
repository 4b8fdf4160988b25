"""Fetching a public data file whole, within a deadline, asking again when the server says to."""

import logging
import time
from collections.abc import Mapping

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, stop_before_delay

from ranking_pipeline.core.errors import UserError

ATTEMPTS = 4
MAX_DOWNLOAD_BYTES = 256 << 20
_ASK_AGAIN = (202, 408, 429)
_SHOWN_BODY = 200

# At its INFO level httpx logs each address, and EIA's holds the key.
logging.getLogger("httpx").setLevel(logging.WARNING)


class _Passing(UserError):
    """A failure that may be gone on the next attempt."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.wait_s = int(retry_after) if retry_after.isdecimal() else None


def download(url: str, query: Mapping[str, str], deadline_s: float, secret: str = "") -> bytes:
    """`secret` is taken out of the reply and of every message."""
    ends_at = time.monotonic() + deadline_s
    retrying = Retrying(
        retry=retry_if_exception_type(_Passing),
        stop=stop_after_attempt(ATTEMPTS) | stop_before_delay(deadline_s),
        wait=_pause,
        reraise=True,
    )
    return retrying(_attempt, url, query, ends_at, secret)


def _pause(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "wait_s", None)
    return float(2 ** (state.attempt_number - 1) if asked is None else asked)


def _attempt(url: str, query: Mapping[str, str], ends_at: float, secret: str) -> bytes:
    received = bytearray()
    timeout = max(ends_at - time.monotonic(), 0.01)
    try:
        with httpx.stream("GET", url, params=query, timeout=timeout, follow_redirects=True) as reply:
            for chunk in reply.iter_bytes():
                received += chunk
                if time.monotonic() > ends_at:
                    raise UserError(f"{url}: the download did not end before the deadline")
                if len(received) > MAX_DOWNLOAD_BYTES:
                    raise UserError(f"{url}: larger than the limit of {MAX_DOWNLOAD_BYTES >> 20} MiB")
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise UserError(f"{url}: not a web address. Correct it in settings.toml") from None
    except httpx.HTTPError as error:
        raise _Passing(f"{url}: the download failed or was cut off ({type(error).__name__})") from None
    body = bytes(received).replace(secret.encode(), b"(key)") if secret else bytes(received)
    if reply.status_code == httpx.codes.OK:
        return body
    message = (
        f"{url}: status {reply.status_code} {' '.join(body[:_SHOWN_BODY].decode(errors='replace').split())}"
    )
    if reply.status_code in _ASK_AGAIN or reply.is_server_error:
        raise _Passing(message, reply.headers.get("Retry-After", ""))
    raise UserError(message)
