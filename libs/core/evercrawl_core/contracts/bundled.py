"""Finds `schemas/` and `topics/`, in an installed wheel or in a checkout."""

from pathlib import Path

_PACKAGES = Path(__file__).resolve().parents[2]
_ROOT = _PACKAGES / "evercrawl_data" if (_PACKAGES / "evercrawl_data").is_dir() else _PACKAGES.parents[1]

SCHEMAS = _ROOT / "schemas"
TOPICS = _ROOT / "topics"
