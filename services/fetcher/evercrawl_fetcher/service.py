from evercrawl_core.live_settings import FETCHER_CONCURRENCY
from evercrawl_core.replica import Replica
from evercrawl_core.topics import Topic
from evercrawl_fetcher.address_guard import AddressGuard
from evercrawl_fetcher.capacity import Capacity
from evercrawl_fetcher.connections import user_agent
from evercrawl_fetcher.fetcher import Fetcher


async def serve(replica: Replica) -> None:
    live = replica.live_settings()
    capacity = Capacity(lambda: live.values.get(FETCHER_CONCURRENCY))
    guard = AddressGuard(replica.settings.allow_networks)
    agent = user_agent(replica.settings.user_agent)
    await replica.consume(
        {Topic.REQUESTS: replica.running(lambda claim: Fetcher(replica.outbox, claim, guard, agent, capacity).stage())}
    )
