import pytest

from faults.blows import kill
from faults.checker import check
from faults.rig import FOLLOWERS, Rig


@pytest.mark.parametrize(("bug", "service"), [("mark-before-ack", "url-filter"), ("commit-before-output", "writer")])
def test_the_checker_catches(bug, service, programs, servers, tmp_path):
    with Rig(programs, tmp_path, servers=servers, bug=bug) as rig:
        kill(*rig.replicas(service))
        rig.cluster.services.start(service)
        found = check(rig, rig.finish(seconds=45))
    assert found.lost > 0


def test_the_checker_catches_lost_matches_and_notifications(programs, servers, tmp_path):
    with Rig(programs, tmp_path, servers=servers, plus=FOLLOWERS, bug="lose-output") as rig:
        rig.webhook.received.update(["of no change"])
        problems = "\n".join(check(rig, rig.finish(seconds=45)).problems)
    assert "`matches` has the wrong offers for 1 products, such as 4" in problems
    assert "`compare` is wrong for 1 products: 4 has (0, None, None)" in problems
    assert "never reached the webhook" in problems
    assert "got 1 changes that its rule does not ask for" in problems
