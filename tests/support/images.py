"""Runs an image that buildah has built as a pod would: its entry point first, as its user, on a read-only root."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from support.processes import descendants, status_of


def _buildah(*arguments):
    return subprocess.run(["buildah", *arguments], capture_output=True, text=True, check=True).stdout.strip()


class Image:
    def __init__(self, name):
        self._config = json.loads(_buildah("inspect", "--type=image", name))["OCIv1"]["config"]
        self._container = _buildah("from", "--pull-never", name)
        self._root = Path(_buildah("mount", self._container))

    def close(self):
        _buildah("rm", self._container)

    def command(self, arguments, variables, volumes):
        """It shares this machine's network. `volumes` are folders, by their paths inside."""
        user = self._config["User"]
        words = ["unshare", "--pid", "--mount-proc", "--kill-child"]  # bwrap cannot end another user's process
        words += ["bwrap", "--ro-bind", self._root, "/", "--proc", "/proc", "--dev", "/dev", "--clearenv"]
        words += ["--unshare-pid", "--as-pid-1", "--chdir", self._config["WorkingDir"]]
        for path, folder in volumes.items():
            path = path.replace("/var/run/", "/run/")  # a link, which here would lead out of the image
            (self._root / path.lstrip("/")).mkdir(parents=True, exist_ok=True)
            os.chown(folder, int(user), int(user))
            words += ["--bind", folder, path]
        for name, value in (dict(one.split("=", 1) for one in self._config["Env"]) | variables).items():
            words += ["--setenv", name, value]
        words += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--bounding-set=-all"]
        return [*words, "--no-new-privs", *self._config["Entrypoint"], *arguments]


def processes_under(pid):
    """The lines of /proc/PID/status of each process in the image, by pid, parents first."""
    statuses = {}
    for one in descendants(pid)[2:]:  # past unshare and bwrap
        with suppress(OSError):
            statuses[one] = status_of(one)
    return statuses
