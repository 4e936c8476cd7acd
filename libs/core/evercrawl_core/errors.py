"""The three ways in which work fails, each with its own handling, and their special cases."""


class FatalError(Exception):
    """The process cannot go on. The message is plain enough to be all that the user sees."""


class UnavailableError(Exception):
    """A dependency is down: wait, and try the same record again."""


class BadRecordError(Exception):
    """This record can never be handled: set it aside, and go on with the next."""


class UnreadableRecordError(BadRecordError):
    """Its bytes are no record of the kinds that belong here."""


class SecretsError(FatalError):
    """A seed's secrets cannot be encrypted or read. The message has no full stop, since it may end up in a reason."""


class TooLargeError(BadRecordError):
    """Its page needs more memory than a parser may have."""


class ParserLostError(BadRecordError):
    """Its page hung or killed a parser."""
