"""Python runs this at the start of each process that has its folder in PYTHONPATH. It gives it the TLS of 3.13."""

import ssl

_create = ssl.create_default_context


def _create_strict(*arguments, **options):
    context = _create(*arguments, **options)
    context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


ssl.create_default_context = _create_strict
