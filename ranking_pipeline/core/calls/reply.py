"""What a chat server's reply says, and what to do next."""

from dataclasses import dataclass
from typing import Any, Literal

from ranking_pipeline.core.calls.catalogue import Price
from ranking_pipeline.core.http import Exchange, amount_at, at, in_brief, list_at, text_at

# answered: paid for and final, also if it is a refusal or cut off.
# transient: worth another try.
# rejected: the same request would fail again.
# stop: no call with this key can succeed until a person acts.
Outcome = Literal["answered", "transient", "rejected", "stop"]


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    code: int | None
    columns: dict[str, Any]


def read_reply(got: Exchange, price: Price | None) -> Reply:
    choice, usage = at(got.value, "choices", 0), at(got.value, "usage")
    message = at(choice, "message")
    outcome, code, problem = _judge(got, choice)
    notes = list_at(message, "annotations")
    citations = [text_at(note, "url_citation", "url") for note in notes if at(note, "url_citation")]
    # Perplexity's own API lists them beside the choices.
    citations += [text_at(url) for url in list_at(got.value, "citations")]
    searches = (
        amount_at(usage, key, "web_search_requests") for key in ("server_tool_use", "server_tool_use_details")
    )
    tokens = {key: amount_at(usage, key) for key in ("prompt_tokens", "completion_tokens")}
    text, refusal = _content(message), text_at(message, "refusal")
    finish_reason = "refusal" if refusal else text_at(choice, "finish_reason") or None
    if outcome == "answered" and finish_reason == "length" and not text.strip():
        problem = "all tokens were spent on reasoning before any answer: cut off at the token limit"
    columns = {
        "text": text or refusal,
        "problem": problem,
        "finish_reason": finish_reason,
        "searched": bool(citations) or any(searches),
        "citations": [url for url in dict.fromkeys(citations) if url],
        "served_model": text_at(got.value, "model") or None,
        "status": got.status,
        "body": got.body,
        **{key: None if count is None else int(count) for key, count in tokens.items()},
        "cost_usd": _cost(usage, price, *tokens.values()),
    }
    return Reply(outcome, code, columns)


def error_message(got: Exchange) -> str:
    error = at(got.value, "error") or at(got.value, "choices", 0, "error")
    parts = (text_at(error), text_at(error, "message"), text_at(error, "metadata", "raw"))
    return in_brief(": ".join(filter(None, parts)) or got.body)


def is_transient(code: int) -> bool:
    return code in (408, 429) or code >= 500


def _judge(got: Exchange, choice: Any) -> tuple[Outcome, int | None, str]:
    code = got.status
    if code is not None and code < 300:
        if error := at(got.value, "error") or at(choice, "error"):
            code = int(amount_at(error, "code") or 0)
            if not 400 <= code < 600:
                return "transient", None, f"error: {error_message(got)}"
        elif got.over_limit:
            return "answered", None, got.failure
        elif got.failure or not isinstance(at(choice, "message"), dict):
            return "transient", None, got.failure or f"not a chat reply: {in_brief(got.body) or 'empty'}"
        elif at(choice, "finish_reason") == "error":
            return "transient", None, "the reply ended in an error"
        else:
            return "answered", None, ""
    if code is None:
        return "transient", None, got.failure
    problem = f"error {code}: {error_message(got)}"
    if is_transient(code) or (code == 402 and got.retry_after_s is not None):
        return "transient", code, problem
    return "stop" if code in (401, 402) else "rejected", code, problem


def _content(message: Any) -> str:
    parts = [
        part for part in list_at(message, "content") if at(part, "type") in (None, "text", "output_text")
    ]
    return text_at(message, "content") or "".join(text_at(part) or text_at(part, "text") for part in parts)


def _cost(usage: Any, price: Price | None, *tokens: float | None) -> float | None:
    if (cost := amount_at(usage, "cost")) is not None:
        # With the user's own provider key, `cost` is only OpenRouter's fee.
        upstream = amount_at(usage, "cost_details", "upstream_inference_cost") if at(usage, "is_byok") else 0
        return cost + (upstream or 0)
    return price.of(*(count or 0 for count in tokens)) if price and any(tokens) else None
