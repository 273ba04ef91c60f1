"""Hold a run's figures to the table of targets."""

from dataclasses import dataclass

import targets
from figures import MISSING, NOT_RUN, OK, SKIPPED

MET, MISSED = "met", "missed"


@dataclass
class Result:
    """A state is OK, or why there is no value."""

    row: targets.Row
    ours: float | None
    state: str
    peer: float | None = None
    peer_state: str | None = None
    size: float | None = None  # if it was sized down

    @property
    def ratio(self):
        if self.ours is None or self.peer is None or not self.row.peer.ratio:
            return None
        is_direct = self.row.peer.ratio == targets.TIMES or self.row.unit == targets.RATE
        top, bottom = (self.ours, self.peer) if is_direct else (self.peer, self.ours)
        return top / bottom if bottom else None

    def bounded(self, bound):
        return self.ratio if bound.of_ratio else self.ours

    def verdict(self, bound):
        """MET or MISSED, or why there is no telling. None if there is no bound to miss."""
        if self.state != OK:
            return self.state
        if not bound:
            return None
        value = self.bounded(bound)
        if value is None:
            return f"peer {MISSING}"
        return MET if bound.holds(value) else MISSED

    def margin(self, bound):
        """How many times better than the bound we are. None where that means nothing."""
        value = self.bounded(bound) if bound and not bound.words else None
        if not value:
            return None
        return value / bound.limit if bound.is_least else bound.limit / value


def look_up(figures, step, name):
    name = name.format(ours="greekd GPU" if figures.backend == "cuda" else "greekd CPU")
    return figures.get(step, name if name.startswith("cpu.") else f"{figures.backend}.{name}")


def judge_row(figures, row):
    if row.needs_gpu and figures.backend != "cuda":
        return Result(row, None, SKIPPED)
    result = Result(row, *look_up(figures, row.step, row.figure))
    if row.peer and (figures.backend == "cuda" or not row.peer.figure.endswith(".bus_ms")):
        peer = look_up(figures, row.peer.step or row.step, row.peer.figure)
        result.peer, result.peer_state = peer
    if row.size:
        size, _ = look_up(figures, row.step, row.size[0])
        result.size = None if size == row.size[1] else size
    return result


def judge(figures):
    results = [judge_row(figures, row) for row in targets.rows(figures.backend)]
    return [r for r in results if not (r.row.is_extra and r.state == NOT_RUN)]
