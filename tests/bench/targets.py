"""The table of targets: which figures make each row, and what they are held to."""

from dataclasses import dataclass

# How a row's ratio comes of our figure and the peer's.
TIMES = "times"  # ours over theirs
FASTER = "faster"  # their time over ours
SHARE = "share"  # our speed as a part of the ceiling's

RATE = "M/s"


@dataclass(frozen=True)
class Bound:
    limit: float
    is_least: bool = False
    of_ratio: bool = False  # rather than of our figure
    words: str | None = None

    def holds(self, value):
        return value >= self.limit if self.is_least else value <= self.limit


@dataclass(frozen=True)
class Peer:
    label: str
    figure: str
    ratio: str
    step: str | None = None  # if not that of the row


@dataclass(frozen=True)
class Row:
    """A figure's name gets the run's backend before it, unless it starts with one."""

    number: int | None
    measure: str
    step: str
    figure: str
    unit: str
    peer: Peer | None = None
    target: Bound | None = None
    goal: Bound | None = None
    needs_gpu: bool = False  # else it shows as skipped
    is_shown_on_cpu: bool = True
    is_extra: bool = False  # shown only if its step was run
    size: tuple[str, int] | None = None  # a figure, and what it is unless the run was sized down


def most(limit):
    return Bound(limit)


def least(limit):
    return Bound(limit, is_least=True)


def within(ratio):
    return Bound(ratio, of_ratio=True)


def over(ratio):
    return Bound(ratio, is_least=True, of_ratio=True)


SWEEPS = {"spots": "every underlying moved", "quotes": "every quote new"}

# The scale of the market book, and the steps that sweep it and hold it.
SIZES = [
    ("0.1", "sweep-0.1x", "memory-0.1x"),
    ("1", "sweep", "memory"),
    ("10", "sweep-10x", "memory-10x"),
]


def sweep(number, step, book, kind, target, goal):
    name = f"sweep.{book}.x1.{kind}"
    bus = Peer("the bus", f"{name}.bus_ms", SHARE)
    measure = f"{book} sweep, {SWEEPS[kind]}"
    return Row(number, measure, step, f"{name}.ms", "ms", bus, most(target), most(goal))


def ingest(number, measure, form, target, goal):
    name = f"ingest.market.{form}"
    bare = Peer("bare ZeroMQ", f"{name}.bare_m_per_s", SHARE)
    return Row(number, measure, "ingest", f"{name}.m_per_s", RATE, bare, target, goal)


def flood(number, measure, figure, unit, *more):
    return Row(number, measure, "ingest", f"ingest.market.tables.{figure}", unit, *more)


def latency(quantile, target, goal):
    relay = Peer("bare relay", f"latency.relay.{quantile}_us", TIMES)
    measure, figure = f"chain, tick to Greeks, {quantile}", f"latency.{quantile}_us"
    return Row(6, measure, "latency", figure, "µs", relay, within(target), within(goal))


def pricer(runner, label, ratio, target, goal=None):
    peer = Peer(label, f"pricer.{runner}.largest_ms", ratio)
    measure, figure = f"4M options, host to host, beside {label}", "pricer.{ours}.largest_ms"
    return Row(7, measure, "pricer", figure, "ms", peer, target, goal, needs_gpu=runner != "NumPy")


def streams(measure, figure, peer, target):
    name = "sweep.market-european.x1.spots"
    label, theirs, ratio = peer
    peer = Peer(label, f"{name}.{theirs}", ratio)
    return Row(8, measure, "streams", f"{name}.{figure}", "ms", peer, target, needs_gpu=True)


def one_core(measure, figure, unit, target, goal):
    peer = Peer("QuantLib", f"cpu.one_core.quantlib.{figure}", FASTER)
    ours = f"cpu.one_core.greekd.{figure}"
    return Row(9, f"one core, {measure}", "quantlib", ours, unit, peer, over(target), over(goal))


def history(label, figure, ratio, **more):
    peer = Peer(label, f"history.sma.{figure}", ratio)
    measure, size = f"100 SMAs of 10M prices, beside {label}", ("history.rows", 10_000_000)
    return Row(10, measure, "history", "history.sma.ms", "ms", peer, size=size, **more)


def beside_scenarios(measure, step, name, **more):
    peer = Peer("without", f"{name}.without.p99_us", TIMES)
    size = (f"{name}.positions", 100_000)
    return Row(
        None, measure, step, f"{name}.with.p99_us", "µs", peer, within(1.5), size=size, **more
    )


def move(measure, step, name):
    wire = Peer("bare ZeroMQ", f"move.{name}.wire_ms", TIMES)
    return Row(None, f"{measure}, to the last Greek received", step, f"move.{name}.ms", "ms", wire)


def ticks_in_move(step, book):
    for quantile in ("p50", "p99"):
        peer = Peer("with no move", f"move.{book}.at_rest.{quantile}_us", TIMES)
        measure = f"a light chain's tick in a move of {book}, {quantile}"
        yield Row(None, measure, step, f"move.{book}.during.{quantile}_us", "µs", peer)


def our_cpu(step, figure):
    return Peer("our CPU backend", f"cpu.{figure}", FASTER, f"{step}-cpu")


def beside_cpu(row):
    peer = our_cpu(row.step, row.figure)
    measure = f"{row.measure}, beside CPU"
    return Row(row.number, measure, row.step, row.figure, row.unit, peer, is_shown_on_cpu=False)


def sizes(backend):
    for kind, words in SWEEPS.items():
        for scale, step, _ in SIZES:
            figure = f"sweep.market.x{scale}.{kind}.ms"
            peer = our_cpu(step, figure) if backend == "cuda" else None
            yield Row(None, f"{scale}× market, {words}", step, figure, "ms", peer)
    for key, words in (("host_mib", "the daemon's host memory"), ("gpu_mib", "GPU memory")):
        for scale, _, step in SIZES:
            name = f"memory.market.x{scale}"
            peer = Peer("with no book", f"{name}.empty.{key}", None)
            measure, figure = f"{scale}× market, {words}", f"{name}.loaded.{key}"
            yield Row(None, measure, step, figure, "MiB", peer, is_shown_on_cpu=key == "host_mib")


SWEEP_TARGETS = [
    sweep(1, "sweep", "market", "spots", 15, 4),
    sweep(2, "sweep", "market", "quotes", 60, 15),
    sweep(3, "sweep-dividends", "market-dividends", "spots", 120, 10),
    sweep(3, "sweep-dividends", "market-dividends", "quotes", 400, 60),
]

SCENARIOS = Row(
    11,
    "100,000 positions × 21 × 11 scenarios",
    "risk",
    "scenarios.market.ms",
    "ms",
    Peer("our pricer", "scenarios.market.pricer_ms", FASTER),
    most(40),
    most(10),
)

TARGETS = [
    *SWEEP_TARGETS,
    ingest(4, "quotes into the daemon, as tables", "tables", least(10), least(50)),
    flood(4, "messages that their subscriber lost", "lost", "", None, Bound(0, words="none")),
    flood(4, "age of their results, p50", "age_p50_ms", "ms"),
    flood(4, "age of their results, p99", "age_p99_ms", "ms"),
    ingest(5, "quotes into the daemon, one a message", "records", least(1), over(0.9)),
    latency("p50", 2, 1.2),
    latency("p99", 3, 1.5),
    pricer("NumPy", "NumPy", FASTER, over(30)),
    pricer("Numba CUDA", "Numba CUDA", FASTER, over(3)),
    pricer("CuPy", "CuPy", FASTER, over(3)),
    pricer("bus", "the bus", SHARE, over(0.8), over(0.95)),
    streams(
        "European sweep on several streams",
        "ms",
        ("longest stage", "longest_stage_ms", TIMES),
        within(1.2),
    ),
    streams(
        "two of its stages at once, by CUDA events",
        "overlap_ms",
        ("one stream", "one_stream_overlap_ms", None),
        Bound(0.001, is_least=True, words="some"),  # events resolve about half a microsecond
    ),
    one_core("European with Greeks", "greeks_ns", "ns", 10, 25),
    one_core("implied vol", "iv_ns", "ns", 10, 25),
    one_core("American price", "american_us", "µs", 5, 30),
    history("TA-Lib", "talib_ms", FASTER, target=over(5)),
    history("the bus", "bus_ms", SHARE, goal=over(0.9), needs_gpu=True),
    SCENARIOS,
    flood(
        12,
        "host memory for market, peak in a flood",
        "peak_mib",
        "MiB",
        None,
        most(1536),
        most(512),
    ),
    flood(
        12,
        "host memory at the flood's end",
        "late_mib",
        "MiB",
        Peer("a third in", "ingest.market.tables.early_mib", TIMES),
        Bound(1.01, of_ratio=True, words="no growth, to 1%"),
    ),
    Row(
        None,
        "every smile of market",
        "risk",
        "smiles.ms",
        "ms",
        Peer("one CPU core", "smiles.one_core_ms", FASTER),
        most(250),
    ),
    beside_scenarios("tick p99 beside scenarios", "risk-latency", "risk_latency"),
    beside_scenarios(
        "tick p99 beside scenarios in 5,000 underlyings",
        "risk-latency-spread",
        "risk_latency.spread",
        is_extra=True,
    ),
]

MOVES = [
    move("a move of market", "move", "market"),
    move("a move of market, 3 columns", "move-short", "market.short"),
    move("a move of market-dividends", "move-dividends", "market-dividends"),
    *ticks_in_move("move", "market"),
    *ticks_in_move("move-dividends", "market-dividends"),
]


def rows(backend):
    every = [*TARGETS, *MOVES, *map(beside_cpu, [*SWEEP_TARGETS, SCENARIOS]), *sizes(backend)]
    return [row for row in every if backend == "cuda" or row.is_shown_on_cpu]
