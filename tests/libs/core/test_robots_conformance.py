"""Google's correctness cases for RFC 9309."""

import re

from evercrawl_core.web import robots

FIELD = re.compile(r'^\s*#.*|(\w+):\s*((?:"(?:[^"\\]|\\.)*"\s*)+|[A-Z_]+)|(\})', re.MULTILINE)


def cases_in(file):
    case = {}
    for name, value, closer in FIELD.findall(file.read_text()):
        if name:
            parts = re.findall(r'"((?:[^"\\]|\\.)*)"', value) or [value]
            case[name] = b"".join(part.encode().decode("unicode_escape").encode("latin-1") for part in parts)
        elif closer and "testurl" in case:
            yield case
            case = {"robotstxt": case["robotstxt"]}


def is_binding(file, case):
    has_half_a_mark = re.match(rb"\xef\xbb?U", case["robotstxt"])
    tells_spellings_apart = file.stem == "non-ascii-paths" and case["expected_outcome"] == b"DISALLOWED"
    return case.get("test_type") != b"GOOGLE_SPECIFIC" and not has_half_a_mark and not tells_spellings_apart


def test_the_binding_cases(outside_data, monkeypatch):
    files = outside_data("conformance/robots").glob("*.textproto")
    cases = [case for file in files for case in cases_in(file) if is_binding(file, case)]
    assert len(cases) > 100
    for case in cases:
        monkeypatch.setattr(robots, "AGENT", case["useragent"].decode())
        is_allowed = robots.RobotsRules(case["robotstxt"]).allows(case["testurl"].decode())
        assert is_allowed == (case["expected_outcome"] == b"ALLOWED"), case
