"""Sends to a webhook from this process, and to any other destination through Apprise, from a child."""

import asyncio
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from evercrawl_core.notify.destinations import is_webhook
from evercrawl_core.runtime.settings import Network
from evercrawl_notifier.sending.message import Message, SendError, Target

CHILD_SECONDS = 40
CHILDREN, RETRYING_CHILDREN = 3, 2  # each takes about 80 MB


class Sender:
    def __init__(self, networks: Sequence[Network]) -> None:
        self._networks = networks
        self._room = asyncio.Semaphore(CHILDREN)
        self._room_for_retries = asyncio.Semaphore(RETRYING_CHILDREN)  # so receivers that hang leave room for others

    async def send(self, target: Target, message: Message, is_retry: bool) -> None:
        """Raises SendError."""
        if is_webhook(target.url):
            from evercrawl_notifier.sending.webhook import post  # a crawl with no rules loads none of this

            return await post(target, message, self._networks)
        job = {"url": target.url, "is_trusted": target.is_trusted, "networks": list(map(str, self._networks))}
        async with self._room_for_retries if is_retry else self._room:
            answer = await _ask(job | {"title": message.title, "bodies": message.bodies, "reached": message.reached})
        message.reached[:] = answer["reached"]
        if answer["error"]:
            raise SendError(answer["error"])
        return None

    async def objection_to(self, urls: list[str]) -> str | None:
        """Why one of these can never be sent to."""
        numbered = {f"value {number} " * (len(urls) > 1): url for number, url in enumerate(urls, 1)}
        if not (checked := {place: url for place, url in numbered.items() if not is_webhook(url)}):
            return None
        try:
            async with self._room:
                answers = await _ask({"check": list(checked.values())})
        except SendError as error:
            return f"could not be checked: {error}"
        return next((place + cause for place, cause in zip(checked, answers, strict=True) if cause), None)


async def _ask(job: dict[str, Any]) -> Any:
    """The job goes through a pipe, since anyone can read a command line."""
    # A proxy would connect in the guard's place, and `requests` would add the passwords of ~/.netrc.
    variables = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    variables = {name: value for name, value in variables.items() if not name.startswith("EVERCRAWL_")}
    try:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "evercrawl_notifier.sending.apprise_child", str(CHILD_SECONDS)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=variables | {"NETRC": os.devnull, "no_proxy": "*"},
        )
    except OSError as error:
        raise SendError(f"Apprise's process cannot start: {error.strerror}") from None
    try:
        async with asyncio.timeout(CHILD_SECONDS):
            output, _ = await child.communicate(json.dumps(job).encode())
        return json.loads(output)
    except TimeoutError:
        raise SendError(f"no answer within {CHILD_SECONDS} s") from None
    except (ValueError, OSError):
        raise SendError(f"Apprise's process ended with the status {child.returncode}") from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
