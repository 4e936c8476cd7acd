import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.options import AsJson, Db
from evercrawl.cli.printing import print_table, say
from evercrawl.cli.store_choice import open_store

if TYPE_CHECKING:
    from evercrawl.cli.correction_delivery import Delivery
    from evercrawl_core.notify.validation import InvalidRuleError
    from evercrawl_store.store import Store

app = typer.Typer(name="notify", help="Be told of changes, by webhook, mail or chat.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The rule's name.")]
Texts = list[str] | None
_OPTIONS = {"name": "NAME", "kinds": "--kind", "sites": "--site", "tags": "--tag", "products": "--product"}
_HEADINGS = ("NAME", "WHEN", "TO", "STATE", "WAITING", "LAST SENT", "FAILING SINCE", "ERROR")


def _option(name: str, metavar: str, words: str) -> Any:
    return typer.Option(name, metavar=metavar, help=words)


@app.command()
def add(
    name: Name,
    to: Annotated[list[str], _option("--to", "URL...", "A webhook (http or https), or any URL of Apprise's.")],
    more_urls: Annotated[Texts, typer.Argument(hidden=True, metavar="URL")] = None,
    drop: Annotated[Texts, _option("--drop", "10%", "A price falls by at least this much.")] = None,
    rise: Annotated[Texts, _option("--rise", "10%", "A price rises by at least this much.")] = None,
    below: Annotated[Texts, _option("--below", "PRICE", 'A price gets below this, such as "49.90 EUR".')] = None,
    kinds: Annotated[Texts, _option("--kind", "KIND", "new, price, stock, out_of_stock, in_stock or delisted.")] = None,
    undercut: Annotated[bool, typer.Option("--undercut", help="An offer becomes cheaper than your product.")] = False,
    sites: Annotated[Texts, _option("--site", "S", "Only this site; a host or a URL will do.")] = None,
    tags: Annotated[Texts, _option("--tag", "T", "Only the seeds with this tag.")] = None,
    products: Annotated[Texts, _option("--product", "ID", "Only this product of the catalogue, or offer_id.")] = None,
    digest: Annotated[str | None, _option("--digest", "SCHEDULE", 'Send only then, as "every day at 8am".')] = None,
    timezone: Annotated[str | None, _option("--timezone", "ZONE", "Of the digest. Default: UTC.")] = None,
    secret: Annotated[
        str | None, _option("--secret", "KEY", "Signs webhooks. Default: a new key, printed once.")
    ] = None,
    db: Db = None,
) -> None:
    """Add a rule, or edit the one of that name. It sees the changes made from now on.

    It tells of a change that meets any of its conditions, and with none, of all. --site, --tag and --product narrow
    that. Each of these can be repeated.
    """
    from dataclasses import replace

    from evercrawl.cli.correction_delivery import correct, new_id
    from evercrawl.cli.notifier_requests import ask_the_notifier
    from evercrawl_core.notify.validation import InvalidRuleError, parse_rule, secret_to_make
    from evercrawl_store.known_sites import unknown_in_rule

    conditions = dict(drop=drop, rise=rise, below=below, kinds=kinds, undercut=undercut)
    sending = dict(to=[*to, *(more_urls or ())], secret=secret, digest=digest, timezone=timezone)
    if any("://" not in word for word in more_urls or ()):
        raise typer.BadParameter('only --to takes several words. Quote a value with spaces, as in "49.90 EUR"')
    try:
        rule = parse_rule(name, new_id(), conditions | sending | dict(sites=sites, tags=tags, products=products))
    except InvalidRuleError as error:
        raise _bad_parameter(error) from None

    async def work(store: "Store", delivery: "Delivery") -> None:
        made = secret_to_make(rule, has_one=any(one["has_secret"] for one in store.notify_rules.listed(rule.name)))

        def show_the_key() -> None:
            if made:
                say("Its webhooks are signed with this key, which is not shown again:")
                print(made, flush=True)

        record = replace(rule, secret=rule.secret or made, head=store.changes.head(), typed=True)
        receipt = await ask_the_notifier(delivery, record, db, if_late=show_the_key)
        say(f"{'Added' if receipt['is_new'] else 'Edited'} the rule {rule.name}. `evercrawl notify test` tries it.")
        if any(" " not in limit for limit in rule.below):
            say('A limit with no currency is in each offer\'s own. "49.90 EUR" would apply only to prices in euros.')
        for words in unknown_in_rule(store, rule):
            say(words)
        show_the_key()

    correct(db, work, create=True)


@app.command("list")
def list_rules(as_json: AsJson = False, db: Db = None) -> None:
    """List the rules, with the state of each destination and what waits for it."""
    with open_store(db) as store:
        rules = list(store.notify_rules.listed())
    if as_json:
        for rule in rules:
            print(json.dumps(rule, ensure_ascii=False))
    else:
        print_table(_HEADINGS, (_row(rule, one) for rule in rules for one in rule["destinations"]), right=["WAITING"])


@app.command()
def test(name: Name, db: Db = None) -> None:
    """Have the notifier send a test message to each destination of a rule. It fails if one of them does."""
    from evercrawl_core.contracts.records.notify_rules import NotifyTest

    for shown in _send(NotifyTest, name, db)["sent_to"]:
        say(f"{shown} got it.")


@app.command()
def remove(name: Name, db: Db = None) -> None:
    """Remove a rule, with all that it has not delivered."""
    from evercrawl_core.contracts.records.notify_rules import NotifyRemoval

    say(f"Removed the rule {_send(NotifyRemoval, name, db)['name']}.")


def _send(kind: type, name: str, db: Db) -> dict[str, Any]:
    from evercrawl.cli.correction_delivery import correct, new_id
    from evercrawl.cli.notifier_requests import ask_the_notifier
    from evercrawl_core.notify.validation import InvalidRuleError, clean_name

    try:
        record = kind(clean_name(name), new_id())
    except InvalidRuleError as error:
        raise _bad_parameter(error) from None
    return correct(db, lambda _store, delivery: ask_the_notifier(delivery, record, db))


def _bad_parameter(error: "InvalidRuleError") -> typer.BadParameter:
    return typer.BadParameter(error.cause, param_hint=_OPTIONS.get(error.field, f"--{error.field}"))


def _row(rule: dict[str, Any], destination: dict[str, Any]) -> tuple[object, ...]:
    times = (destination[name] and destination[name][:19] + "Z" for name in ("last_sent_at", "failing_since"))
    state = (destination[name] for name in ("to", "state", "waiting"))
    return rule["name"], _in_words(rule), *state, *times, destination["last_error"]


def _in_words(rule: dict[str, Any]) -> str:
    conditions = [f"{name} {rule[name]}%" for name in ("drop", "rise") if rule[name] is not None]
    conditions += [*(f"below {limit}" for limit in rule["below"]), *rule["kinds"], *["undercut"] * rule["undercut"]]
    parts = [" or ".join(conditions) or "any change"]
    for name in ("sites", "tags", "products"):
        if values := rule[name]:
            parts.append(f"{len(values)} {name}" if len(values) > 3 else f"{name[:-1]} {' or '.join(values)}")
    return "; ".join(parts + [f"digest {rule['digest']} {rule['timezone']}"] * bool(rule["digest"]))
