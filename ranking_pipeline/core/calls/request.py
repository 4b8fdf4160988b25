"""What is asked of a model, and the body that asks it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ranking_pipeline.core.calls.catalogue import Offer, bearer
from ranking_pipeline.core.config.panels import ChatModel

_ABOUT_THE_SCHEMA = re.compile(r"response_format|schema|structured.output|requested parameters", re.I)


@dataclass(frozen=True)
class Request:
    """`schema` is sent where the model takes one, so the messages must describe the reply's shape as well.

    `columns` are stored with each attempt, beside the call's own.
    """

    model: ChatModel
    messages: Sequence[Mapping[str, str]]
    schema: Mapping[str, Any] | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    search: bool = False
    first_attempt: int = 1


def strict_object(**properties: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object as strict mode wants it: every key required, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def takes_schema(model: ChatModel, offer: Offer) -> bool:
    if model.json_schema is not None:
        return model.json_schema
    return offer.parameters is None or "structured_outputs" in offer.parameters


def request_body(request: Request, offer: Offer, default_max_tokens: int) -> dict[str, Any]:
    model = request.model
    max_tokens = model.max_tokens or min(default_max_tokens, offer.max_tokens or default_max_tokens)
    body: dict[str, Any] = {"model": model.id, "messages": list(request.messages), "max_tokens": max_tokens}
    if request.schema and takes_schema(model, offer):
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if not model.is_openrouter:
        return body
    if not request.search:
        # An account's defaults can attach search unasked.
        body["plugins"] = [{"id": "web", "enabled": False}]
    elif not model.always_searches:
        body["tools"] = [{"type": "openrouter:web_search"}]
    # Without this a provider may drop the schema silently. With it, any parameter that it lacks is a 404.
    if "response_format" in body and body.keys() & {"max_tokens", "tools"} <= (
        offer.parameters or body.keys()
    ):
        body["provider"] = {"require_parameters": True}
    return body


def request_headers(model: ChatModel, key: str | None) -> dict[str, str]:
    """The same question is put many times, so a cached answer would pass for a new one."""
    no_cache = {"X-OpenRouter-Cache": "false"} if model.is_openrouter else {}
    return bearer(key) | no_cache | {"Cache-Control": "no-cache, no-store"}


def adapted(body: Mapping[str, Any], rejection: str) -> dict[str, Any] | None:
    """The body without what the server said it cannot take; None if it objected to something else."""
    if "max_tokens" in body and "max_completion_tokens" in rejection:
        return {"max_completion_tokens" if name == "max_tokens" else name: v for name, v in body.items()}
    if "response_format" in body and _ABOUT_THE_SCHEMA.search(rejection):
        return {name: value for name, value in body.items() if name not in ("response_format", "provider")}
    return None
