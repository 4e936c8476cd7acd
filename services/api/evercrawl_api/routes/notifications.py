import asyncio
import json
import uuid
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Request
from pydantic import AfterValidator
from starlette.responses import Response

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.bodies import body_of
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page, Problem
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, Cursor, Limit
from evercrawl_api.receipts import RECEIPT_RESPONSES, applied
from evercrawl_core.contracts.records.notify_rules import NotifyRemoval, NotifyRule, NotifyTest
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.notify.validation import InvalidRuleError, clean_name, parse_rule, secret_to_make
from evercrawl_store.known_sites import unknown_in_rule

MAX_BODY_BYTES = 2**20
_TEXT = {"type": "string"}
_TEXTS = {"anyOf": [{"type": "array", "items": _TEXT}, _TEXT]}
_BODY = {
    "schema": {
        "type": "object",
        "required": ["to"],
        "additionalProperties": False,
        "properties": dict.fromkeys(("to", "below", "kinds", "sites", "tags", "products"), _TEXTS)
        | dict.fromkeys(("drop", "rise", "digest", "timezone", "secret"), _TEXT)
        | {"undercut": {"type": "boolean"}},
    },
}
_PUT_RESPONSES = RECEIPT_RESPONSES | {
    400: {"model": Problem, "description": "The body is not a JSON object"},
    413: {"model": Problem, "description": "The body is over 1 MiB"},
}


@dataclass
class Destination:
    """`to` is the URL without its secrets, and `waiting` counts changes."""

    to: str
    state: Literal["ok", "failing"]
    waiting: int
    last_sent_at: datetime | None
    last_error: str | None
    failing_since: datetime | None
    retry_at: datetime | None


@dataclass
class StoredRule:
    name: str
    drop: str | None
    rise: str | None
    below: list[str]
    kinds: list[str]
    undercut: bool
    sites: list[str]
    tags: list[str]
    products: list[str]
    digest: str | None
    timezone: str
    has_secret: bool
    destinations: list[Destination]


@dataclass
class RuleReceipt:
    """`secret` is the signing key, where one was made. It is not shown again."""

    name: str
    is_new: bool | None = None
    secret: str | None = None
    sent_to: list[str] | None = None
    notes: list[str] | None = None


def _name(text: str) -> str:
    try:
        return clean_name(text)
    except InvalidRuleError as error:
        raise ValueError(error.cause) from None


Name = Annotated[str, Path(examples=["price-cuts"]), AfterValidator(_name)]


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["notifications"])

    def completed(rule: NotifyRule) -> tuple[NotifyRule, str | None]:
        with gateway.store() as store:
            made = secret_to_make(rule, has_one=any(one["has_secret"] for one in store.notify_rules.listed(rule.name)))
            return replace(rule, secret=rule.secret or made, head=store.changes.head()), made

    def notes(rule: NotifyRule) -> list[str]:
        with gateway.store() as store:
            return list(unknown_in_rule(store, rule))

    def check(name: str) -> None:
        with gateway.store() as store:
            if not any(store.notify_rules.listed(name)):
                raise RefusedError(404, "name", f"there is no rule {name}")

    @router.get("/notifications", response_model=Page[StoredRule], responses=DOWNLOAD_RESPONSES)
    def list_notifications(limit: Limit = PAGE, cursor: Cursor = None, format: Download = None) -> Response:
        """The rules by name, with the state of each destination."""
        _, after = (not format and place_in(cursor)) or ("", None)
        with gateway.store() as store:
            entries = ((("name", rule["name"]), rule) for rule in store.notify_rules.listed(after=after))
            if format:
                return download(format, "notifications", entries, [field.name for field in fields(StoredRule)])
            return page_of(entries, limit)

    @router.put(
        "/notifications/{name}",
        response_model=RuleReceipt,
        responses=_PUT_RESPONSES,
        openapi_extra={"requestBody": {"required": True, "content": {"application/json": _BODY}}},
    )
    async def put_notification(name: Name, request: Request) -> Answer:
        """Adds a rule, or edits the one of that name."""
        try:
            rule = await asyncio.to_thread(parse_rule, name, uuid.uuid4().hex, await _read(request))
        except InvalidRuleError as error:
            raise RefusedError(422, error.field, error.cause) from None
        record, made = await asyncio.to_thread(completed, rule)
        return await applied(
            gateway, Topic.NOTIFY_RULES, [record], secret=made, notes=await asyncio.to_thread(notes, rule)
        )

    @router.post("/notifications/{name}/test", response_model=RuleReceipt, responses=RECEIPT_RESPONSES)
    async def test_notification(name: Name) -> Answer:
        """Sends a test message to each destination. If one fails, the answer is 409, with the cause."""
        await asyncio.to_thread(check, name)
        return await applied(gateway, Topic.NOTIFY_RULES, [NotifyTest(name, uuid.uuid4().hex)])

    @router.delete("/notifications/{name}", response_model=RuleReceipt, responses=RECEIPT_RESPONSES)
    async def remove_notification(name: Name) -> Answer:
        """Removes a rule, with all that it has not delivered."""
        await asyncio.to_thread(check, name)
        return await applied(gateway, Topic.NOTIFY_RULES, [NotifyRemoval(name, uuid.uuid4().hex)])

    return router


async def _read(request: Request) -> dict[str, Any]:
    body = await body_of(request, MAX_BODY_BYTES)
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise RefusedError(400, "body", "is not a JSON object")
    return given
