import gzip
import random
import zlib
from functools import partial

import brotli
import pytest
import zstandard

from evercrawl_core.contracts.codings import CodingError, decode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import gunzip

BODY = " ".join(random.Random(1).choices(["<p>", "19.99", "kettle", "</p>", "€"], k=400)).encode()
LIMIT = 2**20
STREAMS = [  # with the length of the checksum that a server may leave out
    ("gzip", gzip.compress, 8),
    ("gzip", partial(gzip.compress, compresslevel=0), 8),
    ("deflate", zlib.compress, 4),
    ("deflate", partial(zlib.compress, wbits=-15), 0),
    ("br", partial(brotli.compress, quality=4), 0),
    ("zstd", zstandard.compress, 0),
]


def outcome_of(read, *arguments):
    try:
        return read(*arguments)
    except CodingError as error:
        return error.outcome


@pytest.mark.parametrize(("coding", "pack", "checksum"), STREAMS)
def test_wherever_a_stream_is_cut_it_gives_the_whole_body_or_a_failure(coding, pack, checksum):
    raw = pack(BODY)
    for length in range(1, len(raw) + 1):
        expected = BODY if length >= len(raw) - checksum else Outcome.NETWORK_ERROR
        assert outcome_of(decode, raw[:length], [coding], LIMIT) == expected, length
        assert coding != "gzip" or outcome_of(gunzip, raw[:length], LIMIT) == expected, length


@pytest.mark.parametrize(("coding", "pack", "_checksum"), STREAMS)
def test_a_large_stream_is_read_to_its_end_or_to_the_limit(coding, pack, _checksum):
    raw = pack(body := BODY * 300)
    assert decode(raw, [coding], len(body) + 1) == body
    assert decode(raw, [coding], 1000) == body[:1000]


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("zstd", zstandard.compress)])
def test_each_member_and_each_layer_must_be_whole(coding, pack):
    raw = pack(BODY)
    assert decode(raw * 3, [coding], LIMIT) == BODY * 3
    assert decode(brotli.compress(raw), [coding, "br"], LIMIT) == BODY
    for cut in (raw + raw[:1], raw + raw[:-20]):
        assert outcome_of(decode, cut, [coding], LIMIT) == Outcome.NETWORK_ERROR
        assert outcome_of(decode, brotli.compress(cut), [coding, "br"], LIMIT) == Outcome.NETWORK_ERROR


def test_what_follows_a_gzip_is_ignored_and_a_wrong_checksum_is_not():
    raw = gzip.compress(BODY)
    assert decode(raw + b"<!-- cached -->", ["gzip"], LIMIT) == gunzip(raw + b"<!-- cached -->", LIMIT) == BODY
    assert outcome_of(gunzip, raw[:-8] + bytes(8), LIMIT) == Outcome.BAD_ENCODING
