"""What requests will cost, from each server's list of models. Finding out costs nothing."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from ranking_pipeline.core.calls.catalogue import Catalogue, Price, look_up
from ranking_pipeline.core.calls.request import Request, request_body
from ranking_pipeline.core.config.panels import ChatModel, Endpoint
from ranking_pipeline.core.config.services import LiveSettings
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import canonical_json
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import read_key

_BYTES_PER_TOKEN = 4
# A list of ten with reasons, and a little thought before it.
_TYPICAL_REPLY_TOKENS = 1200


@dataclass(frozen=True)
class Account:
    """A server and the key that it is sent."""

    name: str
    key: str | None = field(repr=False)
    catalogue: Catalogue


@dataclass(frozen=True)
class Quote:
    """`unreported_usd` is what a call counts as when the reply does not show what it cost."""

    request: Request
    account: Account
    body: dict[str, Any]
    price: Price | None
    likely_usd: float
    at_most_usd: float
    unreported_usd: float


def account_name(endpoint: Endpoint) -> str:
    return f"{endpoint.base_url} {endpoint.api_key_env}"


def require_keys(home: Home, endpoints: Iterable[Endpoint]) -> None:
    """Other servers may need none, and say so themselves if they do."""
    for variable in sorted({e.api_key_env for e in endpoints if e.is_openrouter and e.api_key_env}):
        if not read_key(home, variable):
            raise UserError(
                f"{variable} is not set. Put `{variable}=<your key>` in {home.root / '.env'}, "
                "or run with --offline to use only what is stored."
            )


async def open_accounts(
    client: httpx.AsyncClient, home: Home, models: Iterable[ChatModel]
) -> dict[str, Account]:
    async def opened(name: str, model: ChatModel) -> Account:
        key = read_key(home, model.api_key_env)
        return Account(name, key, Catalogue(await look_up(client, f"{model.base_url}/models", key)))

    distinct = {account_name(model): model for model in models}
    return dict(zip(distinct, await asyncio.gather(*map(opened, distinct, distinct.values())), strict=True))


async def get_quotes(
    client: httpx.AsyncClient, home: Home, settings: LiveSettings, requests: Sequence[Request]
) -> list[Quote]:
    accounts = await open_accounts(client, home, (request.model for request in requests))
    return [_quote(request, accounts[account_name(request.model)], settings) for request in requests]


def may_bill(model: ChatModel, account: Account) -> bool:
    return bool(account.key) and not model.is_local


def _quote(request: Request, account: Account, settings: LiveSettings) -> Quote:
    model, spending = request.model, settings.spending
    offer = account.catalogue.offer(model)
    body = request_body(request, offer, settings.calls.max_tokens)
    search = spending.search_call_usd if "tools" in body or model.always_searches else 0
    if offer.price is None:
        at_most = spending.unpriced_call_usd + search
        unreported = at_most if may_bill(model, account) else 0
        return Quote(request, account, body, None, unreported, at_most, unreported)
    # No token is shorter than a byte.
    size = len(canonical_json(body).encode())
    likely = offer.price.of(size / _BYTES_PER_TOKEN, min(_TYPICAL_REPLY_TOKENS, body["max_tokens"]))
    at_most = offer.price.of(size, body["max_tokens"]) + search
    return Quote(request, account, body, offer.price, likely + search / 5, at_most, at_most)
