"""Failures that a user can mend."""

from collections.abc import Sequence
from difflib import get_close_matches

SHOWN_PROBLEMS = 10


class UserError(Exception):
    """Says what is wrong and where. The command line prints it with no traceback."""


def refuse_if_any(problems: Sequence[str]) -> None:
    if problems:
        hidden = len(problems) - SHOWN_PROBLEMS
        more = [f"... and {hidden} more"] if hidden > 0 else []
        raise UserError("\n".join([*problems[:SHOWN_PROBLEMS], *more]))


def did_you_mean(typed: str, known: Sequence[str]) -> str:
    close = get_close_matches(typed.casefold(), known, n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""
