from math import e, log

import pytest
import torch
from skg_training.losses import contrastive, joint, table_loss

# Two samples of one type that point the same way, one of another at right angles, and a
# non-entity that points the opposite way. With a temperature of 1 the similarities of either
# anchor are 1, 0 and -1. The third sample has no positive, so it is no anchor.
Z = torch.tensor([[2.0, 0], [5, 0], [0, 1], [-1, 0]])
LABELS = torch.tensor([1, 1, 2, 0])


def test_contrast_as_printed_has_only_negatives_below():
    assert contrastive(Z, LABELS, 1, True).item() == pytest.approx(-log(e / (1 + 1 / e)))


def test_contrast_after_khosla_has_all_others_below():
    expected = -log(e**2 / (e**2 + 1 + e**-2))
    assert contrastive(Z, LABELS, 0.5, False).item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [1, 2, 3, 0], [1, 1, 1, 1]])
def test_contrast_with_nothing_to_contrast_is_zero_and_has_a_gradient(labels):
    z = Z.clone().requires_grad_()
    loss = contrastive(z, torch.tensor(labels), 0.1, True)
    loss.backward()
    assert loss.item() == 0
    assert z.grad.isfinite().all()


@pytest.mark.parametrize(
    ("form", "expected"), [("sum", 17), ("product", 2 * 3 + 5 * 7), ("weighted", 3 + 20 + 7 + 50)]
)
def test_joint_losses(form, expected):
    le, lec, lr, lrc = torch.tensor([2.0, 3, 5, 7])
    assert joint(form, 10, [(le, lec), (lr, lrc)]).item() == expected


def test_table_loss_sums_real_cells_and_divides_by_length():
    logits = torch.tensor([[[[log(3)], [0]], [[99], [log(3)]]]])  # Chances 3/4, 1/2, 1 and 3/4.
    targets = torch.tensor([[[[1.0], [0]], [[0], [0]]]])
    upper = torch.ones(1, 2, 2, dtype=torch.bool).triu()
    expected = -(log(3 / 4) + log(1 / 2) + log(1 / 4)) / 2
    assert table_loss(logits, targets, upper).item() == pytest.approx(expected)
