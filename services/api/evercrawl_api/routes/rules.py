import asyncio
import time
from dataclasses import asdict, replace
from typing import Annotated

from fastapi import APIRouter, Query

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.gateway import Gateway
from evercrawl_api.parameters import Id, Site
from evercrawl_api.parser import parse
from evercrawl_api.receipts import POLL_SECONDS, RECEIPT_RESPONSES, WAIT_SECONDS
from evercrawl_api.run_models import RuleTrial, SavedRule
from evercrawl_api.stored_pages import stored_page
from evercrawl_core.errors import BadRecordError, ParserLostError
from evercrawl_core.seeds.validation import InvalidSeedError, parse_seed
from evercrawl_core.web.selectors import RULE_FIELDS
from evercrawl_rereading.rule_trial import Trial, fault_in_rule, try_rule
from evercrawl_rereading.seed_rules import seed_for_a_rule
from evercrawl_store.seed_edits import entry_of

TRIAL_SECONDS = 10  # less than a crawl allows: a rule this slow would hold up every page
Field = Annotated[str, Query(json_schema_extra={"enum": list(RULE_FIELDS)})]
Rule = Annotated[str, Query(description="A CSS selector or an XPath. Empty for no rule.")]
_NO_SEED = "No seed covers this page any more, so a rule for it cannot be saved. Add the shop again."


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["rules"])

    def listed_rules(seed_id: str) -> dict[str, str] | None:
        with gateway.store() as store:
            return (store.seeds.get(seed_id) or {}).get("rules")

    @router.get("/offers/{site}/{offer_id}/trial", response_model=RuleTrial)
    async def try_a_rule(site: Site, offer_id: Id, rule: Rule, field: Field = "price") -> Answer:
        """Reads the offer's stored page with this rule, on top of its seed's. It stores nothing."""
        await _check(field, rule)
        stored = await asyncio.to_thread(stored_page, gateway, site, offer_id)
        seed = await asyncio.to_thread(seed_for_a_rule, stored.seeds, stored.page)
        hints = await asyncio.to_thread(stored.todays_hints)
        page = replace(stored.page, hints=replace(hints, rules=_with_rule(hints.rules, field, rule)))
        try:
            trial = await parse(try_rule, (page, field), TRIAL_SECONDS)
        except ParserLostError:
            trial = Trial(False, [], f"With this rule, the page takes over {TRIAL_SECONDS} s. Try a simpler one.")
        except BadRecordError:
            trial = Trial(False, [], "The page cannot be read with this rule. Try a simpler one.")
        message = trial.message or (None if seed else _NO_SEED)
        return Answer(asdict(trial) | {"seed_id": seed and seed["id"], "message": message})

    @router.put("/offers/{site}/{offer_id}/rule", response_model=SavedRule, responses=RECEIPT_RESPONSES)
    async def save_a_rule(site: Site, offer_id: Id, rule: Rule, field: Field = "price") -> Answer:
        """Puts the rule into the seed whose rules hold for the offer's page. An empty one removes it."""
        await _check(field, rule)
        stored = await asyncio.to_thread(stored_page, gateway, site, offer_id)
        if (seed := await asyncio.to_thread(seed_for_a_rule, stored.seeds, stored.page)) is None:
            raise RefusedError(409, None, _NO_SEED)
        try:
            edited = await asyncio.to_thread(
                parse_seed, entry_of(seed) | {"rules": _with_rule(seed["rules"], field, rule)}
            )
        except InvalidSeedError as error:
            raise RefusedError(409, None, f"The seed {seed['id']} cannot be saved: {error}") from None
        if edited.rules != seed["rules"]:
            await gateway.submit([edited])
        deadline = time.monotonic() + WAIT_SECONDS
        while await asyncio.to_thread(listed_rules, seed["id"]) != edited.rules:
            if time.monotonic() > deadline:
                words = "The scheduler is behind, and will apply it. Correct the history only once the seed shows it."
                return Answer({"seed_id": seed["id"], "field": None, "message": words}, 202)
            await asyncio.sleep(POLL_SECONDS)
        return Answer({"seed_id": seed["id"]})

    return router


async def _check(field: str, rule: str) -> None:
    if field not in RULE_FIELDS:
        raise RefusedError(422, "field", f"is not one of {', '.join(RULE_FIELDS)}")
    try:
        fault = await parse(fault_in_rule, rule.strip(), TRIAL_SECONDS) if rule.strip() else None
    except BadRecordError:
        fault = "takes too long even on an empty page"
    if fault:
        raise RefusedError(422, "rule", fault)


def _with_rule(rules: dict[str, str], field: str, rule: str) -> dict[str, str]:
    return {name: one for name, one in (rules | {field: rule.strip()}).items() if one}
