import subprocess
import sys

import pytest

from evercrawl_core.runtime.identity import Identity

SAY_ITS_NAME = (
    "import pathlib, sys; from evercrawl_core.runtime.identity import Identity;"
    "print(Identity(pathlib.Path(sys.argv[1]), 'fetcher').name, end='')"
)


def test_replicas_on_one_machine_get_a_folder_and_a_name_each(tmp_path):
    first, second = Identity(tmp_path, "fetcher"), Identity(tmp_path, "fetcher")
    assert (first.folder != second.folder, first.name != second.name) == (True, True)


def test_the_next_process_gets_the_name_of_one_that_has_ended(tmp_path):
    name = subprocess.check_output([sys.executable, "-c", SAY_ITS_NAME, tmp_path], text=True)
    assert Identity(tmp_path, "fetcher").name == name


@pytest.mark.parametrize("content", [b"", b"\xff\0", b"two words"])
def test_a_damaged_name_is_replaced(tmp_path, content):
    (tmp_path / "fetcher-0").mkdir()
    (tmp_path / "fetcher-0/name").write_bytes(content)
    assert len(Identity(tmp_path, "fetcher").name) == 16


def test_a_replica_that_cannot_write_still_has_a_name(tmp_path):
    (tmp_path / "file").touch()
    identity = Identity(tmp_path / "file", "fetcher")
    assert identity.name
    with pytest.raises(NotADirectoryError):
        _ = identity.folder
