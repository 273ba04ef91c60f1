"""The summary of hand-written figures, and the driver on stand-ins for the benchmarks."""

import json
import subprocess
import sys
from pathlib import Path

import steps
import summary
import targets

SWEEP = "sweep.market.x1"


def step(name, figures, state="ok"):
    yield {"step": name, "state": "unfinished", "backend": "cuda"}
    yield from ({"name": key, "value": value} for key, value in figures.items())
    yield {"step": name, "state": state, "backend": "cuda"}


def summarise(folder, *lines):
    """The cells of each row after its measure, by that measure."""
    path = folder / "figures.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"name": "cut sho')
    rows = [line.split("|") for line in summary.write(path, folder, "none").splitlines()]
    return {row[2].strip(): [cell.strip() for cell in row[3:-1]] for row in rows if len(row) > 1}


def test_verdicts_come_of_the_figures(tmp_path):
    sweeps = {f"cuda.{SWEEP}.spots.ms": 3.9, f"cuda.{SWEEP}.spots.bus_ms": 3.51}
    records = "cuda.ingest.market.records"
    rows = summarise(
        tmp_path,
        *step("sweep", {**sweeps, f"cuda.{SWEEP}.quotes.ms": 60.1}),
        *step("sweep-cpu", {f"cpu.{SWEEP}.spots.ms": 117}),
        *step("ingest", {f"{records}.m_per_s": 2, f"{records}.bare_m_per_s": 2.5}),
        *step("latency", {"cuda.latency.p50_us": 210, "cuda.latency.relay.p50_us": 100}),
        *step("history", {"cuda.history.sma.ms": 1, "cuda.history.sma.talib_ms": None}),
        *step("risk", {"cuda.smiles.ms": 1}, "failed"),
        {"step": "sweep-10x", "state": "skipped", "why": "it needs 16 GiB of memory"},
    )
    moved = "market sweep, every underlying moved"
    assert rows[moved][:5] == ["≤ 15 ms", "≤ 4 ms", "3.90 ms", "the bus: 3.51 ms", "90.0%"]
    assert rows[f"{moved}, beside CPU"][-2:] == ["30.0× as fast", ""]
    assert rows["quotes into the daemon, one a message"][-2:] == ["80.0%", "met"]
    assert rows["chain, tick to Greeks, p50"][-2:] == ["2.10×", "missed"]
    assert rows["every smile of market"][2:] == ["", "", "", "failed"]
    for measure, verdict in {
        moved: "met, and the goal",
        "market sweep, every quote new": "missed",
        "chain, tick to Greeks, p99": "missing",
        "100 SMAs of 10M prices, beside TA-Lib": "peer missing",
        "one core, implied vol": "not run",
        "10× market, every quote new": "skipped",
    }.items():
        assert rows[measure][-1] == verdict

    document = json.loads((tmp_path / "summary.json").read_text())
    assert {row["number"] for row in document["rows"]} == {None, *range(1, 13)}
    assert document["rows"][1]["target"] == {"of": "ours", "at_most": 60, "verdict": "missed"}


def test_later_figures_replace_earlier_ones(tmp_path):
    rows = summarise(
        tmp_path,
        *step("risk", {"cuda.smiles.ms": 300, "cuda.smiles.one_core_ms": 600}),
        *step("risk", {"cuda.smiles.ms": 280}),
        {"name": "cuda.smiles.ms", "value": 200},
    )
    assert rows["every smile of market"][2:] == [
        "200 ms",
        "one CPU core: missing",
        "",
        "met",
    ]


def test_every_row_has_its_steps():
    rows = targets.rows("cuda")
    named = {row.step for row in rows} | {row.peer.step for row in rows if row.peer}
    assert named - {None} <= {each.name for each in steps.STEPS}
    assert {each.name for each in steps.STEPS if not each.is_extra} <= named


def test_the_driver_goes_on_after_a_failure(tmp_path):
    for name, script in {"greekd": "", "bench_sweep": "exit 3", "bench_risk": "echo fine"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "matplotlib.py").write_text("raise ImportError('no matplotlib')")
    driver = [sys.executable, "-B", Path(__file__).with_name("all.py"), tmp_path, tmp_path]
    done = subprocess.run(
        [*driver, "cpu", "sweep", "streams", "risk"],
        env={"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
    )
    assert done.returncode == 1 and b"there are no plots" in done.stderr
    assert done.stdout == (tmp_path / "summary.md").read_bytes()
    assert "fine" in (tmp_path / "report.md").read_text()
    states = [
        each["state"] for each in json.loads((tmp_path / "summary.json").read_text())["steps"]
    ]
    assert states == ["failed", "skipped", "ok"]
