"""Draw the CSV of bench_pricer, and mark where the GPU overtakes NumPy and the CPU backend.

python3 tests/bench/plot.py pricer.csv pricer.svg
"""

import argparse
import csv
import math
from collections import defaultdict

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter

mpl.rcParams["font.size"] = 9

GPU, CPU = "greekd GPU", "greekd CPU"
STYLES = {
    GPU: {"color": "#0072b2", "linewidth": 2.4},
    CPU: {"color": "#009e73", "linewidth": 2.4},
    "NumPy": {"color": "#d55e00"},
    "Numba CUDA": {"color": "#e69f00", "linestyle": "--"},
    "CuPy": {"color": "#cc79a7", "linestyle": "--"},
    "bus": {"color": "#777777", "linestyle": ":"},
}


def read(path):
    """The times of the price job, by runner and count of options, and the devices."""
    times, devices = defaultdict(dict), {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            if row["job"] == "price":
                times[row["runner"]][int(row["options"])] = float(row["ms"])
                devices[row["device"]] = None
    return times, list(devices)


def crossing(ours, theirs):
    """Where `ours` takes the lead for good, between straight lines on log scales; else None."""
    sizes = sorted(ours.keys() & theirs.keys())
    behind = [i for i, size in enumerate(sizes) if ours[size] >= theirs[size]]
    if not behind or behind[-1] + 1 == len(sizes):
        return None
    low, high = sizes[behind[-1] : behind[-1] + 2]
    lag, lead = math.log(ours[low] / theirs[low]), math.log(theirs[high] / ours[high])
    share = lag / (lag + lead)
    return low * (high / low) ** share, ours[low] * (ours[high] / ours[low]) ** share


def mark_crossings(axes, times):
    for rival, drop in (("NumPy", -62), (CPU, -34)):
        point = crossing(times[GPU], times[rival])
        if not point:
            continue
        color = STYLES[rival]["color"]
        axes.plot(*point, "o", color=color)
        axes.annotate(
            f"GPU overtakes {rival} near {float(f'{point[0]:.2g}'):,.0f}",
            point,
            xytext=(20, drop),
            textcoords="offset points",
            color=color,
            arrowprops={"arrowstyle": "-", "color": color, "relpos": (0, 0.5)},
        )


def draw(times, devices):
    figure = Figure(figsize=(7.5, 4.4), layout="tight")
    axes = figure.subplots()
    for runner, style in STYLES.items():
        if times[runner]:
            axes.loglog(*zip(*sorted(times[runner].items()), strict=True), label=runner, **style)
    mark_crossings(axes, times)
    axes.set_title("European prices, host to host\n" + "; ".join(devices), fontsize=9)
    axes.set(xlabel="options", ylabel="milliseconds")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda ms, _: f"{ms:g}"))
    axes.minorticks_off()
    axes.grid(color="#e5e5e5")
    axes.legend(frameon=False, loc="upper left")
    return figure


def save(figure, path):
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "greekd"}):
        figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv")
    parser.add_argument("image", help="an .svg or .png file")
    arguments = parser.parse_args()
    save(draw(*read(arguments.csv)), arguments.image)


if __name__ == "__main__":
    main()
