"""The plots beside the summary. One with nothing to show is left out."""

import re
from collections import defaultdict

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter

import plot
import targets

MET_COLOR, MISSED_COLOR, GOAL_COLOR = "#0072b2", "#d55e00", "#555555"
GRID_COLOR = "#e5e5e5"


def caption(figures):
    return figures.hardware + ("; a small run, not a measure" if figures.is_small else "")


def draw_pricer(figures):
    times = defaultdict(dict)
    for name in figures.values:
        match = re.fullmatch(rf"{figures.backend}\.pricer\.(.+)\.(\d+)\.ms", name)
        if match and (ms := figures.get("pricer", name)[0]):
            times[match[1]][int(match[2])] = ms
    return plot.draw(times, [caption(figures)]) if times else None


def sweep_points(figures, backend, kind):
    for scale, step, _ in targets.SIZES:
        name = f"{backend}.sweep.market.x{scale}.{kind}"
        step = step if backend == figures.backend else f"{step}-cpu"
        point = [figures.get(step, f"{name}.{key}")[0] for key in ("contracts", "ms")]
        if all(point):
            yield point


def draw_sizes(figures):
    figure = Figure(figsize=(7.5, 4.4), layout="tight")
    axes = figure.subplots()
    sizes = set()
    for backend, runner in (("cpu", plot.CPU), ("cuda", plot.GPU)):
        for kind, dashes in (("quotes", "--"), ("spots", "-")):
            points = list(sweep_points(figures, backend, kind))
            if not points:
                continue
            label = f"{runner}, {targets.SWEEPS[kind]}"
            style = {**plot.STYLES[runner], "linestyle": dashes, "marker": "o", "markersize": 4}
            axes.loglog(*zip(*points, strict=True), label=label, **style)
            sizes.update(contracts for contracts, _ in points)
    if not sizes:
        return None
    axes.set_title(f"Sweeps of the market book\n{caption(figures)}", fontsize=9)
    axes.set(xlabel="contracts", ylabel="milliseconds", xticks=sorted(sizes))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda ms, _: f"{ms:,g}"))
    axes.minorticks_off()
    axes.grid(color=GRID_COLOR)
    axes.legend(frameon=False, loc="upper left", handlelength=3.5)
    return figure


def mark(axes, points, label, **style):
    if points:
        axes.plot(*zip(*points, strict=True), linestyle="none", label=label, **style)


def draw_targets(figures, results):
    margins = [(r.row, r.margin(r.row.target), r.margin(r.row.goal)) for r in results]
    margins = [(row, target, goal) for row, target, goal in margins if target or goal]
    if not margins:
        return None
    figure = Figure(figsize=(7.5, 1.6 + 0.19 * len(margins)), layout="constrained")
    axes = figure.subplots()
    met = [(target, y) for y, (_, target, _) in enumerate(margins) if target and target >= 1]
    missed = [(target, y) for y, (_, target, _) in enumerate(margins) if target and target < 1]
    goals = [(goal, y) for y, (_, _, goal) in enumerate(margins) if goal]
    axes.axvline(1, color="black", linewidth=0.8)
    mark(axes, met, "target, met", marker="o", color=MET_COLOR)
    mark(axes, missed, "target, missed", marker="X", markersize=7, color=MISSED_COLOR)
    mark(
        axes, goals, "the goal beyond", marker="D", markersize=5, color=GOAL_COLOR, fillstyle="none"
    )
    labels = [row.measure + (f" ({row.number})" if row.number else "") for row, *_ in margins]
    axes.set_yticks(range(len(margins)), labels, fontsize=8)
    axes.set_ylim(len(margins) - 0.4, -0.6)
    axes.set_xscale("log")
    values = [1, *(x for x, _ in met + missed + goals)]
    low, high = min(values) / 1.3, max(values) * 1.3
    steps = (1,) if high / low > 1000 else (1, 3) if high / low > 100 else (1, 2, 5)
    ticks = [step * 10.0**power for power in range(-6, 7) for step in steps]
    axes.set_xticks([tick for tick in ticks if low <= tick <= high])
    axes.set(xlim=(low, high), xlabel="times better than the bound; it is met from 1×")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda times, _: f"{times:g}×"))
    axes.minorticks_off()
    axes.grid(color=GRID_COLOR)
    axes.legend(frameon=False, ncols=3, loc="lower right", bbox_to_anchor=(1, 1), handletextpad=0.2)
    figure.suptitle(f"Each figure against its target and its goal\n{caption(figures)}", fontsize=9)
    return figure


def write(figures, results, out, suffix):
    drawn = {
        "pricer": draw_pricer(figures),
        "sizes": draw_sizes(figures),
        "targets": draw_targets(figures, results),
    }
    for name, figure in drawn.items():
        path = out / f"{name}.{suffix}"
        path.unlink(missing_ok=True)
        if figure:
            plot.save(figure, path)
