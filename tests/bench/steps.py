"""The runs of the benchmarks, in their order, and what each needs of the host."""

import os
from dataclasses import dataclass

GIB = 1 << 30
CORES = len(os.sched_getaffinity(0))
REFERENCE_CORES = 16


@dataclass(frozen=True)
class Step:
    name: str
    seconds: int  # about what it takes on a GPU host with REFERENCE_CORES
    command: str  # less bench_ and the backend; {out} and {here} are folders
    brief: bool = False  # gets --brief, unless all is asked for
    timed: int = 0  # its --seconds, unless it is small or all is asked for
    small: str = ""  # flags that override those of the command in a small run
    on_cpu: bool = False  # whatever the backend
    beside_gpu: bool = False  # pointless if the backend is the CPU
    is_extra: bool = False  # not behind the summary
    gib: int = 0  # of host memory
    cpu_cores: int = 0  # that the CPU backend needs for it to end in fair time
    optional: tuple = ()  # programs that a build may lack

    @property
    def program(self):
        return "bench_" + self.command.split()[0]


def cpu_twin(name, seconds, command, **more):
    return Step(name, seconds, command, on_cpu=True, beside_gpu=True, **more)


MARKET = "sweep --book market --brief"
DIVIDENDS = "sweep --book market-dividends --brief"
TENFOLD = {"gib": 16, "cpu_cores": 8}

STEPS = [
    Step("sweep", 4, MARKET),
    Step("sweep-dividends", 7, DIVIDENDS),
    Step("streams", 7, "sweep --book market-european", beside_gpu=True),
    Step("ingest", 46, "ingest"),
    Step("latency", 8, "latency", timed=3),
    Step("pricer", 18, "pricer --csv {out}/pricer.csv --peers {here}/peers.py"),
    Step("quantlib", 5, "quantlib", on_cpu=True, optional=("bench_quantlib",)),
    Step("history", 14, "history", brief=True),
    Step("risk", 4, "risk", brief=True),
    Step("risk-latency", 9, "risk_latency", brief=True, timed=3),
    Step("move", 11, "move"),
    Step("move-dividends", 12, "move --book market-dividends"),
    Step("move-short", 6, "move --set publish.columns=price,delta,gamma"),
    cpu_twin("sweep-cpu", 5, MARKET),
    cpu_twin("sweep-dividends-cpu", 16, DIVIDENDS),
    cpu_twin("risk-cpu", 4, "risk --brief"),
    Step("sweep-0.1x", 2, f"{MARKET} --scale 0.1"),
    cpu_twin("sweep-0.1x-cpu", 2, f"{MARKET} --scale 0.1"),
    Step("memory-0.1x", 2, "memory --scale 0.1"),
    Step("memory", 3, "memory"),
    Step("sweep-10x", 16, f"{MARKET} --scale 10", **TENFOLD),
    cpu_twin("sweep-10x-cpu", 22, f"{MARKET} --scale 10", **TENFOLD),
    Step("memory-10x", 24, "memory --scale 10", **TENFOLD),
    Step(
        "risk-latency-spread",
        35,
        "risk_latency --underlyings 5000",
        is_extra=True,
        small="--underlyings 8",
    ),
    Step("recovery", 120, "recovery --folder {out}", is_extra=True),
    Step("cluster", 120, "cluster", is_extra=True, optional=("bench_cluster", "nats-server")),
    Step("subscribers", 70, "subscribers", is_extra=True),
    Step("crowd", 12, "crowd", is_extra=True),
    Step("bars", 90, "bars", is_extra=True),
]


def available_gib():
    """Of the host, or of this container if that is less."""
    with open("/proc/meminfo") as file:
        sizes = {line.split(":")[0]: 1024 * int(line.split()[1]) for line in file}
    available = sizes.get("MemAvailable", sizes["MemFree"])
    try:
        with open("/sys/fs/cgroup/memory.max") as file:
            return min(available, int(file.read())) / GIB
    except (OSError, ValueError):
        return available / GIB


def obstacle(step, backend, programs, is_small):
    """Why the step cannot run here, or None."""
    if step.beside_gpu and backend != "cuda":
        return "it needs a GPU"
    for program in step.optional:
        if not (programs / program).exists():
            return f"there is no {program}"
    if is_small:
        return None
    if (step.on_cpu or backend == "cpu") and step.cpu_cores > CORES:
        return f"on a CPU it needs {step.cpu_cores} cores"
    if step.gib and step.gib > available_gib():
        return f"it needs {step.gib} GiB of memory"
    return None


def timeout_s(step, backend, is_whole):
    slowness = max(1, REFERENCE_CORES / CORES) * (3 if backend == "cpu" else 1)
    return (30 + 3 * step.seconds) * slowness * (3 if is_whole else 1)
