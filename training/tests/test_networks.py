import json
from math import log

import pytest
import torch
from skg_training import hub, loop
from skg_training.assembly import build, freeze
from skg_training.care import PairLinear, distance_buckets
from skg_training.spans import range_max
from transformers import AutoConfig, AutoModel

SIZES = dict(vocabulary=50, shapes=64, positions=40, width=16, inner=32, heads=2, layers=2)
LABELS = dict(entityTypes=2, relationTypes=2, dropout=0.1)
SPAN = dict(LABELS, heads="attentive", contrast="both", denominator="all", jointLoss="weighted")
CARE = dict(LABELS, layers=2, kernel=3, distance=True, shared=True, coAttention=True)
IDS = torch.tensor([[1, 5, 6, 7, 2, 0, 0, 0], [1, 8, 9, 5, 6, 7, 9, 2]])
SHAPES = torch.zeros_like(IDS)
SPANS = torch.tensor([[0, 1, 1, 1], [0, 2, 3, 2], [0, 1, 3, 3], [1, 1, 2, 1]])
ENTITIES = torch.tensor([[0, 0, 0, 1000], [0, 1, 0, 1000], [1, 0, 1, 1000]])
PAIRS = torch.tensor([[0, 1, 1, 1, 3, 3, 1, 0], [1, 1, 2, 1, 5, 6, 2, 0]])
BATCH = {"ids": IDS, "shapes": SHAPES, "spans": SPANS, "entities": ENTITIES, "pairs": PAIRS}


def network(name, settings, **sizes):
    torch.manual_seed(0)
    return build({"network": name, "encoder": SIZES | sizes, "settings": settings}).eval()


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_the_encoder_computes_what_hugging_face_does(family, tmp_path):
    config = AutoConfig.for_model(
        family,
        vocab_size=50,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=100,
        initializer_range=0.3,
        pad_token_id=0,
    )
    theirs = AutoModel.from_config(config).eval()
    theirs.save_pretrained(tmp_path)
    ours = network("mlm", {"maskId": 4}, family=family, epsilon=1e-5, positions=100).encoder
    loaded = ours.load_state_dict(hub.encoder_weights(str(tmp_path)), strict=False)
    assert loaded.missing_keys == ["shapes.weight"]
    ids = IDS.repeat(1, 12)  # Longer than ModernBERT's local layers see.
    expected = theirs(ids, attention_mask=ids != 0).last_hidden_state
    torch.testing.assert_close(ours(ids, torch.zeros_like(ids)), expected, atol=1e-3, rtol=1e-3)


def test_frozen_layers_get_no_gradient():
    net = network("scl-skg", SPAN)
    freeze(net, 1)
    net.loss(BATCH, 0).backward()
    assert [layer.up.weight.grad is None for layer in net.encoder.layers] == [True, False]


def test_range_max_equals_a_plain_maximum():
    rows = torch.randn(40, 3, generator=torch.Generator().manual_seed(0))
    ranges = [(a, b) for a in range(40) for b in range(a, min(40, a + 32))]
    expected = torch.stack([rows[a : b + 1].amax(0) for a, b in ranges])
    assert torch.equal(range_max(rows, *torch.tensor(ranges).T), expected)


def test_the_split_linear_map_equals_one_over_the_joined_vector():
    split, a, cells = PairLinear(4, 2, 3), torch.randn(1, 2, 4), torch.randn(1, 2, 2, 2)
    weight = torch.cat([split.left.weight, split.right.weight, split.cell.weight], 1)
    joined = torch.cat([a[0, 0], a[0, 1], cells[0, 0, 1]])
    torch.testing.assert_close(split(a, a, cells)[0, 0, 1], weight @ joined + split.left.bias)


def test_distance_buckets():
    table = distance_buckets(torch.arange(300))
    assert table[[0, 1, 2, 3, 4, 299], 0].tolist() == [19, 1, 2, 2, 3, 9]
    assert table[0, [1, 4]].tolist() == [10, 12]


@pytest.mark.parametrize(
    "switch", [{}, {"distance": False}, {"shared": False}, {"kernel": 1}, {"coAttention": False}]
)
def test_care_does_not_depend_on_batch_mates(switch):
    care = network("care", CARE | switch)
    pairs = zip(care(IDS, SHAPES)[:2], care(IDS[:1, :5], SHAPES[:1, :5])[:2], strict=True)
    for together, alone in pairs:
        torch.testing.assert_close(together[:1, :5, :5], alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("heads", ["paper", "attentive"])
def test_scl_skg_does_not_depend_on_batch_mates(heads):
    net = network("scl-skg", SPAN | {"heads": heads})

    def scores(ids, spans, pairs):
        hidden, entities = net.entities(ids, torch.zeros_like(ids), spans)
        return entities[:3], net.relations(hidden, ids, pairs)[0][:1]

    alone = scores(IDS[:1, :5], SPANS[:3], PAIRS[:1])
    torch.testing.assert_close(scores(IDS, SPANS, PAIRS), alone, atol=1e-4, rtol=1e-4)


def test_classification_losses_of_a_network_that_knows_nothing():
    net = network("scl-skg", SPAN | {"contrast": "none", "jointLoss": "sum"})
    for head in (net.spans, net.pairs):
        for parameter in head.classify.parameters():
            parameter.data.zero_()
    # Four spans at a chance of 1/3, over three entities; four outputs a pair at a chance of 1/2.
    assert net.loss(BATCH, 0).item() == pytest.approx(4 * log(3) / 3 + 4 * log(2))


def test_soft_labels_weigh_each_type_by_its_chance():
    net = network("scl-skg", SPAN | {"contrast": "none", "jointLoss": "sum"})
    net.spans.classify.weight.data.zero_()
    net.spans.classify.bias.data = torch.tensor([1 / 2, 1 / 8, 3 / 8]).log()
    soft = torch.tensor([[0, 0, 0, 700], [0, 0, 1, 200]])
    batch = {"ids": IDS, "shapes": SHAPES, "spans": SPANS[:1], "entities": soft}
    expected = -(0.1 * log(1 / 2) + 0.7 * log(1 / 8) + 0.2 * log(3 / 8))
    assert net.loss(batch, 0).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("contrast", "trained"),
    [("none", ""), ("entity", "entity"), ("relation", "relation"), ("both", "entity relation")],
)
def test_each_contrast_switch_trains_its_own_projection(contrast, trained):
    net = network("scl-skg", SPAN | {"contrast": contrast})
    net.loss(BATCH | {"relations": torch.tensor([[0, 0, 1, 1000], [1, 0, 1, 1000]])}, 0).backward()
    reached = [
        kind for kind, layers in net.projections.items() if layers[0].weight.grad is not None
    ]
    assert reached == trained.split()


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    rows = [{"ids": [1, 3 + n, 9, 8, 7, 2], "shapes": [0] * 6} for n in range(8)]
    (tmp_path / "e.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    schedule = loop.Schedule(["e.jsonl"] * 2, [8, 8], 2, 1e-2, 1e-2, 1, 0)
    whole, broken, resumed = (network("mlm", {"maskId": 4}) for _ in range(3))
    loop.fit(whole, schedule, tmp_path / "whole.pt")

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    loss = broken.loss
    broken.loss = lambda batch, progress: loss(batch, progress) if progress < 0.6 else 1 / 0
    with pytest.raises(ZeroDivisionError):
        loop.fit(broken, schedule, tmp_path / "broken.pt")
    loop.fit(resumed, schedule, tmp_path / "broken.pt")
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)
    assert not torch.equal(broken.bias, whole.bias)
