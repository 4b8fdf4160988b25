"""A server's list of models: what each costs and which parameters it takes."""

from dataclasses import dataclass
from typing import Any

import httpx

from ranking_pipeline.core.config.panels import ChatModel
from ranking_pipeline.core.http import Exchange, amount_at, at, exchange, list_at, text_at

_DEADLINE_S = 20
_MAX_BYTES = 32 << 20


@dataclass(frozen=True)
class Price:
    """In dollars."""

    prompt_token: float
    completion_token: float
    request: float = 0

    def of(self, prompt_tokens: float, completion_tokens: float) -> float:
        return self.request + prompt_tokens * self.prompt_token + completion_tokens * self.completion_token


@dataclass(frozen=True)
class Offer:
    """None where the server does not say."""

    listed: bool = False
    price: Price | None = None
    parameters: frozenset[str] | None = None
    max_tokens: int | None = None
    expires: str = ""


class Catalogue:
    def __init__(self, listing: Exchange) -> None:
        self.listing = listing
        self.entries = {text_at(entry, "id"): entry for entry in list_at(listing.value, "data")}

    def offer(self, model: ChatModel) -> Offer:
        # The list lacks suffixes such as `:nitro`, and Ollama's adds `:latest`.
        spellings = (model.id, f"{model.id}:latest", model.id.rpartition(":")[0] or model.id)
        entry = next((self.entries[name] for name in spellings if name in self.entries), None)
        parameters = list_at(entry, "supported_parameters")
        return Offer(
            listed=entry is not None,
            price=_price(model, at(entry, "pricing")),
            parameters=frozenset(map(str, parameters))
            if at(entry, "supported_parameters") is not None
            else None,
            max_tokens=int(amount_at(entry, "top_provider", "max_completion_tokens") or 0) or None,
            expires=text_at(entry, "expiration_date"),
        )


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


async def look_up(client: httpx.AsyncClient, url: str, key: str | None) -> Exchange:
    return await exchange(
        client, url, headers=bearer(key), key=key, deadline_s=_DEADLINE_S, max_bytes=_MAX_BYTES
    )


def _price(model: ChatModel, pricing: Any) -> Price | None:
    if model.usd_per_million_tokens:
        return Price(*(usd / 1e6 for usd in model.usd_per_million_tokens))
    prompt, completion = amount_at(pricing, "prompt"), amount_at(pricing, "completion")
    if prompt is None or completion is None:
        return None
    dearest_output = max(completion, amount_at(pricing, "internal_reasoning") or 0)
    return Price(prompt, dearest_output, amount_at(pricing, "request") or 0)
