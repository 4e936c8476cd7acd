"""Turns many texts at once into hashed keys: their runs of letters, and their pairs of words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

GRAM_LENGTHS = (3, 4)
FARTHEST_PAIR = 4

Keys = NDArray[np.int64]  # sorted and distinct; each holds a text's row above the bits of a hash
_Hashes = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SPACE = ord(" ")


class Texts:
    def __init__(self, texts: Sequence[str], bits: int) -> None:
        self._bits = bits
        joined = "".join([f" {text} " for text in texts])
        self._letters = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.uint64)
        self._rows = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])

    def grams(self) -> Keys:
        keys, hashes = [], self._letters
        for length in range(2, max(GRAM_LENGTHS) + 1):
            hashes = hashes[:-1] * _MIXER + self._letters[length - 1 :]
            if length in GRAM_LENGTHS:
                rows = self._rows[length - 1 :]
                keys.append(self._keys(rows, hashes)[rows == self._rows[: len(rows)]])
        return _distinct(keys)

    def word_sets(self) -> Keys:
        """Pairs of nearby words, and all the words together, in any order. They stay rare in a large catalogue."""
        is_letter = self._letters != _SPACE
        starts = np.flatnonzero(is_letter[1:] & ~is_letter[:-1]) + 1
        if not len(starts):
            return np.zeros(0, np.int64)
        bigrams = _mixed(self._letters * _MIXER + np.roll(self._letters, 1)) * is_letter
        words, rows = _mixed(np.add.reduceat(bigrams, starts)), self._rows[starts]
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        keys = [self._keys(rows[firsts], np.add.reduceat(words, firsts))]
        for gap in range(1, FARTHEST_PAIR + 1):
            keys.append(self._keys(rows[gap:], words[gap:] + words[:-gap])[rows[gap:] == rows[:-gap]])
        return _distinct(keys)

    def _keys(self, rows: NDArray[np.int64], hashes: _Hashes) -> Keys:
        keys: Keys = rows << self._bits | (_mixed(hashes) >> np.uint64(64 - self._bits)).astype(np.int64)
        return keys


def _mixed(hashes: _Hashes) -> _Hashes:
    hashes = hashes * _MIXER
    return (hashes ^ hashes >> np.uint64(32)) * _MIXER


def _distinct(parts: list[Keys]) -> Keys:
    keys = np.sort(np.concatenate(parts))
    return keys.compress(np.diff(keys, prepend=-1) != 0)
