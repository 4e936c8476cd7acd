"""The numbers by which an offer's best product is weighed against its runner-up, and against the shop's other offers."""

from collections.abc import Iterable, Iterator, Sequence

from evercrawl_matching.items import Candidate

# With the way in which each may move the score.
FEATURES = {
    "score": 1,
    "lead over the next product": 1,
    "lead over other offers": 1,
    "lead in likeness over other offers": 1,
    "best other offer": -1,
}


class _Leaders:
    """The two best offers for one product. Offers that are equally like it count as one: they have the same words."""

    __slots__ = ("first", "second")

    def __init__(self) -> None:
        self.first = self.second = (0.0, -1.0)  # a value, and the likeness of the offer that has it

    def add(self, value: float, likeness: float) -> None:
        entry = (value, likeness)
        if likeness == self.first[1]:
            self.first = max(self.first, entry)
        elif entry > self.first:
            self.first, self.second = entry, self.first
        else:
            self.second = max(self.second, entry)

    def best_but(self, likeness: float) -> float:
        return (self.second if likeness == self.first[1] else self.first)[0]


def rival_features(ranked: Iterable[Sequence[Candidate]]) -> Iterator[list[float]]:
    """For each of one shop's shortlists, which must have their best first."""
    ranked = list(ranked)
    leaders: dict[str, tuple[_Leaders, _Leaders]] = {}
    for best, *_ in ranked:
        scores, likenesses = leaders.get(best.product_id) or leaders.setdefault(
            best.product_id, (_Leaders(), _Leaders())
        )
        scores.add(best.score, best.likeness)
        if not best.is_doubtful:
            likenesses.add(best.likeness, best.likeness)
    for best, *others in ranked:
        scores, likenesses = leaders[best.product_id]
        rival = scores.best_but(best.likeness)
        yield [
            best.score,
            best.score - (others[0].score if others else 0),
            best.score - rival,
            best.likeness - likenesses.best_but(best.likeness),
            rival,
        ]
