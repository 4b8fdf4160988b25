"""The part of a reply that is meant for the reader, and the limits on what is read."""

import re

MAX_ANSWER_CHARS = 100_000
MAX_DEPTH = 20
TOO_DEEP = f"the answer is nested more than {MAX_DEPTH} levels deep"

_THOUGHT_TAG = re.compile(r"[<\[◁](/?)(?:think|thinking|thought|reasoning|scratchpad)[>\]▷](?!\()", re.I)
# What some servers fail to take out: the channel before the final one, and end-of-turn tokens.
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final<\|message\|>|assistantfinal")
_SPECIAL_TOKEN = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>|<end_of_turn>|</s>$")
# Control characters, direction overrides, zero-width marks and halves of surrogate pairs.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)


class Unreadable(Exception):
    """The reply cannot vote, for the cause given."""


def visible_text(reply: str) -> str:
    if len(reply) > MAX_ANSWER_CHARS:
        raise Unreadable(f"the answer is too long: {len(reply):,} characters, over {MAX_ANSWER_CHARS:,}")
    text = _SPECIAL_TOKEN.sub("", _without_thoughts(_FINAL_CHANNEL.split(reply)[-1]))
    text = "\n".join(_INVISIBLE.sub("", line) for line in text.splitlines())
    if not text.strip():
        raise Unreadable(
            "the answer holds only reasoning" if _THOUGHT_TAG.search(reply) else "the answer is empty"
        )
    return text


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def _without_thoughts(reply: str) -> str:
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _THOUGHT_TAG.finditer(reply):
        if not thinking and reply.startswith(('"', "`"), tag.end()):
            continue  # quoted, not used
        if tag[1]:
            if not thinking:
                # Some chat templates put the opening tag in the prompt.
                kept.clear()
            start, thinking = tag.end(), False
        elif not thinking:
            kept.append(reply[start : tag.start()])
            thinking = True
    return "".join(kept) + ("" if thinking else reply[start:])
