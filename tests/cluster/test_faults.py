import pytest

from faults.checker import check
from faults.kinds import kill
from faults.rig import Rig


@pytest.mark.parametrize(("bug", "service"), [("mark-before-ack", "url-filter"), ("commit-before-output", "writer")])
def test_the_checker_catches(bug, service, programs, servers, tmp_path):
    with Rig(programs, tmp_path, servers=servers, bug=bug) as rig:
        kill(*rig.replicas(service))
        rig.cluster.services.start(service)
        found = check(rig, rig.finish(seconds=45))
    assert found.lost > 0
