from unittest.mock import Mock

import pytest

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime import renewed_authorities


def test_only_a_replica_that_restarted_itself_waits_for_a_busy_broker(monkeypatch):
    busy = FatalError("Kafka did not answer")
    monkeypatch.setattr(renewed_authorities, "check_installation", Mock(side_effect=[busy, busy, 24]))
    with pytest.raises(FatalError):
        renewed_authorities.partitions_at_the_start(None)

    monkeypatch.setattr("os.execve", execve := Mock())
    renewed_authorities.restart()
    monkeypatch.setattr("os.environ", execve.call_args.args[2])
    assert renewed_authorities.partitions_at_the_start(None) == 24
