"""Failures that a user can mend."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

SHOWN_PROBLEMS = 10


class UserError(Exception):
    """Says what is wrong and where. The command line prints it with no traceback."""


def refuse_if_any(problems: Sequence[str]) -> None:
    if problems:
        hidden = len(problems) - SHOWN_PROBLEMS
        more = [f"... and {hidden} more"] if hidden > 0 else []
        raise UserError("\n".join([*problems[:SHOWN_PROBLEMS], *more]))


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A part of a long name is a better lead than a short name that looks like it."""
    by_case = {name.casefold(): name for name in known}
    longer = [name for folded, name in by_case.items() if typed and typed.casefold() in folded]
    close = sorted(longer, key=len) or [
        by_case[name] for name in get_close_matches(typed.casefold(), by_case)
    ]
    return f" (did you mean '{close[0]}'?)" if close else ""
