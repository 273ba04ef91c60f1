"""Run the benchmarks in BIN, and print the table of targets.

OUT gets figures.jsonl, report.md, and what summary.py makes. Naming steps runs only those, and adds
to what OUT holds. The exit status is 1 if a step fails; a missed target is no failure.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import figures
import summary
from steps import STEPS, obstacle, timeout_s

HERE = Path(__file__).resolve().parent
BACKENDS = ("auto", "cuda", "cpu")
NO_GPU = 77


def say(text):
    print(f"bench: {text}", file=sys.stderr, flush=True)


def has_gpu(programs):
    command = [programs / "greekctl", "price", "--backend", "cuda", "-"]
    option = b"right,spot,strike,years,vol\ncall,1,1,1,1\n"
    return subprocess.run(command, input=option, capture_output=True).returncode == 0


def command_of(step, options):
    flags = [word.format(out=options.out, here=HERE) for word in step.command.split()[1:]]
    if step.brief and not options.all:
        flags.append("--brief")
    if options.small:
        flags += ["--small", *step.small.split()]
    elif step.timed and not options.all:
        flags += ["--seconds", str(step.timed)]
    backend = "cpu" if step.on_cpu else options.backend
    return [options.bin / step.program, backend, *flags, "--figures", options.figures]


def execute(command, report, limit_s):
    """The state in which it ended, and why."""
    environment = {"PYTHON": sys.executable, **os.environ}
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=report, env=environment, process_group=0
        )
    except OSError as error:
        return figures.FAILED, f"cannot run {command[0].name}: {error.strerror}"
    try:
        status = process.wait(limit_s)
    except subprocess.TimeoutExpired:
        return figures.TIMED_OUT, f"it had {limit_s:.0f} s"
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    if status == 0:
        return figures.OK, None
    return figures.FAILED, "there is no GPU" if status == NO_GPU else f"its status was {status}"


def run_step(step, options, report):
    """False if it failed."""
    run = {"backend": options.backend, "small": options.small}
    start = time.monotonic()
    state, why = figures.SKIPPED, obstacle(step, options.backend, options.bin, options.small)
    if not why:
        figures.note_step(options.figures, step.name, figures.UNFINISHED, **run)
        limit_s = options.timeout or timeout_s(step, options.backend, options.all)
        state, why = execute(command_of(step, options), report, limit_s)
    seconds = round(time.monotonic() - start, 1)
    figures.note_step(options.figures, step.name, state, why=why, seconds=seconds, **run)
    say(f"{step.name:<20}{seconds:6.1f} s  {state}{f': {why}' if why else ''}")
    if why:
        print(f"\n**Step {step.name} {state}:** {why}.", file=report, flush=True)
    return state in (figures.OK, figures.SKIPPED)


def parse_arguments():
    names = [step.name for step in STEPS]
    parser = argparse.ArgumentParser(description=__doc__, epilog="steps: " + " ".join(names))
    parser.add_argument("bin", metavar="BIN", type=Path)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("words", metavar="auto|cuda|cpu|STEP", nargs="*")
    parser.add_argument("--all", action="store_true", help="every benchmark, each in full")
    parser.add_argument("--small", action="store_true", help="a quick test of the answers")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for each step")
    options = parser.parse_intermixed_args()
    for word in options.words:
        if word not in (*BACKENDS, *names):
            parser.error(f"there is no step {word}; there are: {' '.join(names)}")
    if not (options.bin / "greekd").exists():
        parser.error(f"there is no greekd in {options.bin}")
    options.bin = options.bin.resolve()
    options.names = [word for word in options.words if word in names]
    options.backend = next((word for word in options.words if word in BACKENDS), "auto")
    if options.backend == "auto":
        if not (options.bin / "greekctl").exists():
            parser.error("with no greekctl to look for a GPU, name cuda or cpu")
        options.backend = "cuda" if has_gpu(options.bin) else "cpu"
    options.figures = options.out / "figures.jsonl"
    return options


def chosen_steps(options):
    if options.names:
        return [step for step in STEPS if step.name in options.names]
    return [step for step in STEPS if options.all or not step.is_extra]


def main():
    options = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options.out.mkdir(parents=True, exist_ok=True)
    if not options.names:
        for name in ("figures.jsonl", "report.md", "pricer.csv"):
            (options.out / name).unlink(missing_ok=True)
    options.figures.touch()
    start = time.monotonic()
    try:
        with open(options.out / "report.md", "a") as report:
            outcomes = [run_step(step, options, report) for step in chosen_steps(options)]
        status = 0 if all(outcomes) else 1
    except KeyboardInterrupt:
        status = 130
    text = summary.write(options.figures, options.out)
    say(
        f"{time.monotonic() - start:.0f} s in all; the table, report and plots are in {options.out}"
    )
    print(text, end="")
    return status


if __name__ == "__main__":
    sys.exit(main())
