"""What /proc tells of a process and those below it."""

from contextlib import suppress
from pathlib import Path


def descendants(ancestor):
    """Parents first, from the ancestor itself on."""
    found = [ancestor]
    for pid in found:
        with suppress(FileNotFoundError, ProcessLookupError):  # a browser's processes and threads come and go
            for task in Path(f"/proc/{pid}/task").iterdir():
                with suppress(FileNotFoundError, ProcessLookupError):
                    found += map(int, (task / "children").read_text().split())
    return found


def status_of(pid):
    lines = (line.partition(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {name: value.strip() for name, _, value in lines}
