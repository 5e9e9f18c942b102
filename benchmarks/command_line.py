"""Whole processes, as a user waits for them: start-up, and the main commands at three sizes."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from activefusion_solver.examples.generators import independent_sensors
from benchmarks.harness import Figure, run_cli

SENSORS = (8, 40, 400)


def run(full: bool) -> Iterator[Figure]:
    repeat = 9 if full else 3
    yield Figure("--help", run_cli("--help", repeat=9).seconds, "s", at_most=0.1)
    with tempfile.TemporaryDirectory() as folder:
        pump = Path(folder, "pump.json")
        run_cli("example", "pump", pump, repeat=1)
        small = run_cli("select", pump, repeat=repeat)
        yield Figure("select, the pump example", small.seconds, "s", at_most=0.5)
        for count in SENSORS:
            document, model = independent_sensors(0, count), Path(folder, f"{count}.json")
            model.write_text(json.dumps(document))
            every = [f"--sensor={node['id']}" for node in document["nodes"] if "sensor" in node]
            for command, *flags in (["infer"], ["solve"], ["voi", *every], ["select"]):
                done = run_cli(command, model, *flags, repeat=repeat if full else 1)
                note = f"{done.megabytes:.0f} MB"
                yield Figure(f"{command}, {count} sensors", done.seconds, "s", note=note)
