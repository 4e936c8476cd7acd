"""One try to send a message. Secrets are opened for each, so a key that comes back needs no restart."""

from evercrawl_core.errors import SecretsError
from evercrawl_core.runtime import metrics
from evercrawl_notifier.dependencies import Dependencies
from evercrawl_notifier.rules.rule import Destination, Rule
from evercrawl_notifier.sending.message import Message, SendError, Target


async def try_to_send(
    dependencies: Dependencies, rule: Rule, destination: Destination, message: Message, is_retry: bool = False
) -> SendError | None:
    failure, unseal = None, dependencies.sealer.unseal
    try:
        secret = unseal(rule.secret, rule.name) if rule.secret else None
        target = Target(unseal(destination.sealed_url, rule.name), secret, rule.is_trusted)
        await dependencies.sender.send(target, message, is_retry)
    except SecretsError as error:
        failure = SendError(f"the rule's secrets cannot be read: {error}")
    except SendError as error:
        failure = error
    metrics.NOTIFICATIONS.labels("failed" if failure else "sent").inc()
    return failure
