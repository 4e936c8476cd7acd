from unittest.mock import Mock

import pytest

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.settings import Settings
from evercrawl_store import cassandra_installation


def test_a_cluster_with_an_old_node_is_refused_before_any_table_is_touched(monkeypatch):
    session = Mock()
    session.cluster.metadata.all_hosts.return_value = [Mock(release_version=one) for one in ("5.0.4", None, "4.1.7")]
    monkeypatch.setattr(cassandra_installation, "connect", lambda *_arguments: session)
    with pytest.raises(FatalError, match=r"version 4\.1\.7\. Upgrade all nodes to 5\.0"):
        cassandra_installation.install_tables(Settings(cassandra="127.0.0.1"), None, 1, print)
    session.execute.assert_not_called()
