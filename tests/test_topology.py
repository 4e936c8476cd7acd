"""Each service declares its topics once, and both runners and `topics/` follow that."""

import asyncio

import pytest

from evercrawl.embedded.database import Database
from evercrawl.embedded.job import Job
from evercrawl.embedded.ring import Ring
from evercrawl.topology import SERVICES, stages_of_one_machine
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.service import StageService
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Stage
from evercrawl_fetcher.service import Browser
from support.modes import ALLOWED


def test_each_service_is_declared_once():
    assert sorted(service.name for service in SERVICES) == sorted(ServiceName)


def test_whoever_writes_responses_makes_bases_and_whoever_reads_a_body_looks_them_up():
    assert spec_of(Topic.BASES).producers == spec_of(Topic.RESPONSES).producers
    assert spec_of(Topic.BASES).consumers == spec_of(Topic.RESPONSES).consumers + spec_of(Topic.PAGES).consumers


@pytest.mark.parametrize("topic", [topic for topic in Topic if topic != Topic.BASES])
def test_a_topics_file_names_the_services_that_declare_it(topic):
    spec = spec_of(topic)
    assert {*spec.consumers} & {*ServiceName} == {service.name for service in SERVICES if topic in service.reads}
    assert {*spec.producers} & {*ServiceName} == {service.name for service in SERVICES if topic in service.writes}


def crawl_with(service, shop, path, is_served):
    async def crawl(database):
        job, settings = Job(database, ["shop"]), Settings(allow_networks=ALLOWED)
        job.put(Seed(shop.url, "shop", rate=200))
        async with Ring(database).running([*stages_of_one_machine(Browser.NEVER), service], settings) as ring:
            await ring.turn_until(lambda: job.is_done() and is_served())
        job.forget()

    with Database(path) as database:
        asyncio.run(asyncio.wait_for(crawl(database), 120))


def test_on_one_machine_a_new_service_gets_the_topic_that_it_declares(new_shop, tmp_path):
    shop, changes = new_shop().stock(3), []

    async def note(change):
        changes.append(change)

    async def start(_resources):
        return Stage(note, (Change,), 1)

    reader = StageService(name="reader", reads=(Topic.PRICE_CHANGES,), writes=(), start=start)
    crawl_with(reader, shop, tmp_path / "evercrawl.db", lambda: True)
    shop.set_price(0, "0.50")
    changes.clear()
    crawl_with(reader, shop, tmp_path / "evercrawl.db", lambda: any(change.kind == "price" for change in changes))
    assert [str(change.new.price) for change in changes if change.kind == "price"] == ["0.50"]


def test_a_service_that_writes_a_topic_which_it_does_not_declare_is_stopped(new_shop, tmp_path):
    async def start(resources):
        return Stage(lambda page: resources.outbox.send(Topic.LINKS, page), (Page,), 1)

    stray = StageService(name="stray", reads=(Topic.PAGES,), writes=(), start=start)
    with pytest.raises(FatalError, match="stray wrote to links"):
        crawl_with(stray, new_shop().stock(1), tmp_path / "evercrawl.db", lambda: False)
