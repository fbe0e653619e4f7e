"""`describe ENCODER DIR` and `train DIR`. `skg train` calls both; nobody else needs to."""

import json
import sys
from pathlib import Path

import torch

from .assembly import build, freeze, initialise, snake
from .export import export
from .loop import Schedule, fit


def train(work: Path) -> None:
    plan = json.loads((work / "plan.json").read_text())
    schedule = Schedule(**snake(plan["schedule"]))
    torch.manual_seed(schedule.seed)
    network = build(plan["architecture"])
    checkpoint = work / "checkpoint.pt"
    if plan["start"] and not checkpoint.exists():
        initialise(network, plan["start"])
    freeze(network, schedule.frozen)
    fit(network, schedule, checkpoint)
    export(network, work.parent)


match sys.argv[1:]:
    case ["describe", name, folder]:
        from .hub import describe

        print(json.dumps(describe(name, Path(folder))))
    case ["train", work]:
        train(Path(work))
    case _:
        sys.exit(__doc__)
