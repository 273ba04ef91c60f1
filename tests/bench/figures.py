"""The file of figures: a line of JSON for each, which figure.c appends.

    {"name": "cuda.smiles.ms", "value": 31.5}

all.py adds a line before and after each step:

    {"step": "risk", "state": "unfinished", "backend": "cuda", "small": false}

A later figure replaces an earlier one of its name. A step that starts again drops all that it gave
before, so that no figure is set beside the peer of another run.
"""

import json
from dataclasses import dataclass, field

OK, FAILED, TIMED_OUT, SKIPPED = "ok", "failed", "timed out", "skipped"
UNFINISHED, NOT_RUN, MISSING = "unfinished", "not run", "missing"


def note_step(path, step, state, **more):
    # A benchmark that was killed may have left half a line.
    text = path.read_text() if path.exists() else ""
    lead = "\n" if text and not text.endswith("\n") else ""
    with open(path, "a") as file:
        print(lead + json.dumps({"step": step, "state": state, **more}), file=file)


@dataclass
class Figures:
    values: dict = field(default_factory=dict)
    steps: dict = field(default_factory=dict)  # the last line of each
    backend: str = "cpu"

    def state(self, step):
        return self.steps.get(step, {}).get("state", NOT_RUN)

    def get(self, step, name):
        """The value and OK, or None and why not. A step that failed vouches for nothing."""
        value, state = self.values.get(name), self.state(step)
        if value is not None and state in (OK, NOT_RUN):
            return value, OK
        return None, MISSING if state == OK else state

    @property
    def is_small(self):
        return any(step.get("small") for step in self.steps.values())

    @property
    def hardware(self):
        return self.values.get(f"{self.backend}.hardware", "unknown hardware")


def read_lines(path):
    for text in path.read_text().splitlines():
        try:
            yield json.loads(text)
        except json.JSONDecodeError:
            continue


def read(path):
    figures, owners, running, backend = Figures(), {}, None, None
    for line in read_lines(path):
        if "name" in line:
            figures.values[line["name"]] = line["value"]
            owners[line["name"]] = None if line["name"].endswith(".hardware") else running
            continue
        step = line["step"]
        if step != running or line["state"] == UNFINISHED:
            figures.values = {k: v for k, v in figures.values.items() if owners[k] != step}
        running = step if line["state"] == UNFINISHED else None
        figures.steps[step] = line
        backend = line.get("backend", backend)
    has_gpu = any(name.startswith("cuda.") for name in figures.values)
    figures.backend = backend or ("cuda" if has_gpu else "cpu")
    return figures
