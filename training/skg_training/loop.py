"""The training loop: AdamW, warm-up and linear decay, resumable from any checkpoint."""

import json
import math
import time
from dataclasses import dataclass
from pathlib import Path

import torch

from .batches import read_batches
from .network import Network

CHECKPOINT_SECONDS = 120
CLIP = 1.0
HELPERS = {"cuda": 2, "cpu": 0}  # A GPU would wait for its batches; a CPU has no core to spare.


@dataclass(frozen=True)
class Schedule:
    files: list[str]  # One file of examples an epoch.
    examples: list[int]
    batch: int
    rate: float
    head_rate: float
    seed: int
    frozen: int


def optimizer_for(network: Network, schedule: Schedule) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        # Kept between steps: the pieces' sparse gradient adds into it, with no 50 MB allocation.
        parameter.grad = torch.zeros_like(parameter)
        pretrained = name.startswith("encoder.") and not name.startswith("encoder.shapes")
        rate = schedule.rate if pretrained else schedule.head_rate
        groups.setdefault((rate, 0.01 if parameter.ndim > 1 else 0), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": p, "peak": rate, "weight_decay": decay} for (rate, decay), p in groups.items()],
        betas=(0.9, 0.98),
        fused=True,
    )


def has_bf16(device: str) -> bool:
    """Where bf16 is only emulated it is slower than fp32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported())


def fit(network: Network, schedule: Schedule, checkpoint: Path) -> None:
    """Trains in place, and prints its progress as JSON lines."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device).train()
    optimizer = optimizer_for(network, schedule)
    sizes = [math.ceil(count / schedule.batch) for count in schedule.examples]
    total, step, saved = sum(sizes), 0, time.monotonic()
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
        step = state["step"]

    def save() -> None:
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
        torch.save(state, checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)

    for epoch, file in enumerate(schedule.files):
        done = step - sum(sizes[:epoch])
        if done >= sizes[epoch]:
            continue
        for made in read_batches(
            checkpoint.parent / file, schedule.batch, schedule.seed + epoch, done, HELPERS[device]
        ):
            # Seeded by step, so that a resumed run goes on exactly as an unbroken one would.
            torch.manual_seed(schedule.seed * 1_000_003 + step)
            factor = min((step + 1) / max(1, 0.06 * total), (total - step) / (0.94 * total))
            for settings in optimizer.param_groups:
                settings["lr"] = settings["peak"] * factor
            batch = {key: value.to(device) for key, value in made.items()}
            with torch.autocast(device, torch.bfloat16, enabled=has_bf16(device)):
                loss = network.loss(batch, step / total)
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), CLIP, foreach=True)
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)
            step += 1
            print(json.dumps({"step": step, "total": total, "loss": loss.item()}), flush=True)
            if step == total or time.monotonic() - saved > CHECKPOINT_SECONDS:
                save()
                saved = time.monotonic()
    network.cpu().eval()
