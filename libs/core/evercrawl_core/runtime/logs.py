"""Structured logs: a JSON line an event, on standard error."""

import logging
import sys
import time

import structlog

REPEAT_SECONDS = 10
log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def log_as_json(service: str, level: int = logging.INFO) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="time"),
            lambda _logger, _method, event: {"service": service, **event},
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    silence_drivers()


def silence_drivers() -> None:
    """They report each failed connection, with a traceback. We say it once, in our own words."""
    logging.getLogger().addHandler(logging.NullHandler())


_warned_at: dict[str, float] = {}


def warn_rarely(event: str, **details: object) -> None:
    """For what an outage would repeat many times a second."""
    if time.monotonic() - _warned_at.get(event, -REPEAT_SECONDS) >= REPEAT_SECONDS:
        _warned_at[event] = time.monotonic()
        log.warning(event, **details)
