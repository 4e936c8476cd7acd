"""Finds the texts that are most like a given one, at a cost that does not grow with their number."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from sparse_dot_topn import sp_matmul_topn

from evercrawl_matching.grams import Keys, Texts

POSTINGS_READ = 3000  # for each text, from its rarest keys on
HITS = 12
UNSEEN_TEXTS = 50  # a catalogue counts as so much larger, or in a tiny one all that is shared would seem common
_CHUNK = 2000

Rows = NDArray[np.int64]


class Index:
    def __init__(self, texts: Sequence[str]) -> None:
        self._bits = min(max((len(texts) * 1000).bit_length(), 17), 22)
        self._size = len(texts)
        grams = self._matrix(texts, Texts.grams)
        self._gram_counts = np.bincount(grams.indices, minlength=1 << self._bits).astype(np.int32)
        self._vectors = self._weighted(grams)
        lengths = np.sqrt(np.maximum(np.diff(grams.indptr), 1), dtype=np.float32)
        postings = grams + self._matrix(texts, Texts.word_sets)
        postings.data = np.repeat(1 / lengths, np.diff(postings.indptr))
        self._postings = postings.T.tocsr()

    def vectors(self, texts: Sequence[str]) -> csr_matrix:
        """TF-IDF of the texts' grams, each of length 1."""
        return self._weighted(self._matrix(texts, Texts.grams))

    def search(self, texts: Sequence[str]) -> tuple[csr_matrix, Rows, Rows]:
        """The texts' vectors, and their hits as two columns: a text's row, and an indexed text's."""
        read = Texts(texts, self._bits)
        grams = read.grams()
        hits = sp_matmul_topn(*self._probes(np.concatenate([grams, read.word_sets()]), len(texts)), HITS)
        rows = np.repeat(np.arange(len(texts)), np.diff(hits.indptr))
        return self._weighted(self._rows_of(grams, len(texts))), rows, hits.indices[: len(rows)].astype(np.int64)

    def likeness(self, vectors: csr_matrix, rows: Rows, indexed: Rows) -> NDArray[np.float64]:
        """The cosine of each pair."""
        return _row_sums(vectors[rows].multiply(self._vectors[indexed]))

    def reaches(self, vectors: csr_matrix, indexed: Sequence[int], likeness: float) -> NDArray[np.bool_]:
        """Whether each vector is at least so like one of the indexed texts."""
        theirs = self._vectors[indexed]
        used = np.unique(theirs.indices)
        best = sp_matmul_topn(vectors[:, used], theirs[:, used].T.tocsr(), 1, threshold=likeness)
        return np.asarray(np.diff(best.indptr) > 0)

    def _probes(self, keys: Keys, count: int) -> tuple[csr_matrix, csr_matrix]:
        """The rarest keys of each text, as many as its share of postings allows, and those postings.

        Given all postings, sp_matmul_topn would copy them at each call.
        """
        mask, starts = (1 << self._bits) - 1, self._postings.indptr
        rows, buckets = keys >> self._bits, keys & mask
        sizes = (starts[buckets + 1] - starts[buckets]).astype(np.int64)
        size_bits = POSTINGS_READ.bit_length()
        by_rarity = np.sort(
            ((rows << size_bits | sizes) << self._bits | buckets)[(sizes > 0) & (sizes <= POSTINGS_READ)]
        )
        rows, sizes = by_rarity >> (self._bits + size_bits), by_rarity >> self._bits & (1 << size_bits) - 1
        read = np.concatenate([[0], np.cumsum(sizes)])
        kept = read[1:] - read[np.searchsorted(rows, np.arange(count))][rows] <= POSTINGS_READ
        ends = np.searchsorted(rows[kept], np.arange(count + 1))
        used, columns = np.unique(by_rarity[kept] & mask, return_inverse=True)
        return csr_matrix((self._rarity(sizes[kept]) ** 2, columns, ends), (count, len(used))), self._postings[used]

    def _matrix(self, texts: Sequence[str], keys_of: Callable[[Texts], Keys]) -> csr_matrix:
        chunks = [texts[start : start + _CHUNK] for start in range(0, max(len(texts), 1), _CHUNK)]
        return vstack([self._rows_of(keys_of(Texts(chunk, self._bits)), len(chunk)) for chunk in chunks], "csr")

    def _rows_of(self, keys: Keys, count: int) -> csr_matrix:
        ends = np.searchsorted(keys >> self._bits, np.arange(count + 1))
        return csr_matrix(
            (np.ones(len(keys), np.float32), keys & (1 << self._bits) - 1, ends), (count, 1 << self._bits)
        )

    def _weighted(self, grams: csr_matrix) -> csr_matrix:
        weights = self._rarity(self._gram_counts[grams.indices])
        grams.data = weights**2
        grams.data = weights / np.repeat(np.sqrt(_row_sums(grams)).astype(np.float32), np.diff(grams.indptr))
        return grams

    def _rarity(self, counts: NDArray[np.integer]) -> NDArray[np.float32]:
        shares = np.maximum(counts, 1).astype(np.float32) / np.float32(self._size + UNSEEN_TEXTS)
        rarity: NDArray[np.float32] = -np.log(shares)
        return rarity


def _row_sums(matrix: csr_matrix) -> NDArray[np.float64]:
    sums, is_filled = np.zeros(matrix.shape[0]), np.diff(matrix.indptr) > 0
    sums[is_filled] = np.add.reduceat(matrix.data[: matrix.nnz], matrix.indptr[:-1][is_filled], dtype=np.float64)
    return sums
