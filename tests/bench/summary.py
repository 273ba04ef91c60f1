"""Make the table of targets from a file of figures, and print it.

OUT gets summary.md, summary.json, and with matplotlib pricer.svg, sizes.svg and targets.svg.
"""

import argparse
import json
import math
import sys
from collections import Counter
from pathlib import Path

import figures as figures_file
import targets
from figures import OK
from verdicts import MET, MISSED, judge

HEADINGS = ["#", "measure", "target", "goal", "ours", "peer or ceiling", "ratio", "verdict"]


def number(value):
    """Three digits or more, and no exponent."""
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:,.{min(decimals, 4)}f}"


def bound_text(row, bound):
    if not bound or bound.words:
        return bound.words if bound else ""
    sign = "≥" if bound.is_least else "≤"
    if not bound.of_ratio:
        return f"{sign} {bound.limit:,g} {row.unit}"
    if row.peer.ratio == targets.SHARE:
        return f"{sign} {bound.limit:.0%}"
    return f"{sign} {bound.limit:g}×"


def value_text(row, value):
    if value is None:
        return ""
    return f"{number(value)} {row.unit}" if row.unit else f"{value:,.0f}"


def peer_text(result):
    if result.state != OK or not result.peer_state:
        return ""
    value = value_text(result.row, result.peer) or result.peer_state
    return f"{result.row.peer.label}: {value}"


def ratio_text(result):
    if result.ratio is None:
        return ""
    kind = result.row.peer.ratio
    if kind == targets.SHARE:
        return f"{number(100 * result.ratio)}%"
    return f"{number(result.ratio)}×" + (" as fast" if kind == targets.FASTER else "")


def verdict_text(result):
    target, goal = result.verdict(result.row.target), result.verdict(result.row.goal)
    if target is None:
        return f"goal {goal}" if goal in (MET, MISSED) else goal or ""
    return "met, and the goal" if target == goal == MET else target


def measure_text(result):
    return result.row.measure + (f" (sized down to {result.size:,.0f})" if result.size else "")


def cells_of(result):
    row = result.row
    return [
        str(row.number or ""),
        measure_text(result),
        bound_text(row, row.target),
        bound_text(row, row.goal),
        value_text(row, result.ours),
        peer_text(result),
        ratio_text(result),
        verdict_text(result),
    ]


def table(lines):
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    ruled = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in ruled]


def markdown(figures, results):
    heading = f"Backend {figures.backend}. {figures.hardware}."
    if figures.is_small:
        heading += " **A small run: a test, not a measure.**"
    notes = [
        f"- Step {name} {step['state']}" + (f": {step['why']}." if step.get("why") else ".")
        for name, step in figures.steps.items()
        if step["state"] != OK
    ]
    counts = Counter(r.verdict(r.row.target) for r in results if r.row.target)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    lines = table([HEADINGS, *map(cells_of, results)])
    parts = [[heading], notes, lines, [f"Of {counts.total()} rows with a target: {tally}."]]
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def bound_json(result, bound):
    if not bound:
        return None
    return {
        "of": "ratio" if bound.of_ratio else "ours",
        "at_least" if bound.is_least else "at_most": bound.limit,
        "verdict": result.verdict(bound),
    }


def row_json(result):
    row = result.row
    peer = result.peer_state and {
        "name": row.peer.label,
        "value": result.peer,
        "state": result.peer_state,
    }
    return {
        "number": row.number,
        "measure": measure_text(result),
        "step": row.step,
        "state": result.state,
        "unit": row.unit,
        "ours": result.ours,
        "peer": peer,
        "ratio": result.ratio,
        "ratio_kind": row.peer and row.peer.ratio,
        "target": bound_json(result, row.target),
        "goal": bound_json(result, row.goal),
    }


def document(figures, results):
    return {
        "backend": figures.backend,
        "hardware": figures.hardware,
        "small": figures.is_small,
        "rows": [row_json(result) for result in results],
        "steps": list(figures.steps.values()),
    }


def draw(figures, results, out, suffix):
    try:
        import charts
    except ImportError as error:
        print(f"there are no plots: {error}", file=sys.stderr)
        return
    charts.write(figures, results, out, suffix)


def write(path, out, plots="svg"):
    """Returns the table."""
    figures = figures_file.read(path)
    results = judge(figures)
    text = markdown(figures, results)
    out.mkdir(parents=True, exist_ok=True)
    (out / "summary.md").write_text(text, encoding="utf-8")
    (out / "summary.json").write_text(json.dumps(document(figures, results), indent=1) + "\n")
    if plots != "none":
        draw(figures, results, out, plots)
    return text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", metavar="FIGURES", type=Path)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--plots", choices=["svg", "png", "none"], default="svg")
    arguments = parser.parse_args()
    if not arguments.figures.is_file():
        parser.error(f"there is no file {arguments.figures}")
    print(write(arguments.figures, arguments.out, arguments.plots), end="")


if __name__ == "__main__":
    main()
