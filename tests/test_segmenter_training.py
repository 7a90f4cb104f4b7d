"""Training `segmenter` and `accurate`, over an encoder with random weights."""

import pytest
from encoders import write_tiny_encoder
from test_segment import SHOP, STORY, write

import scant

SMALL = {"size": 16, "hidden": 16, "threshold": 0.4}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return {"encoder": write_tiny_encoder(tmp_path_factory.mktemp("encoder")), **SMALL}


def cut_at(grades):
    """The story as an annotator cuts it, where the shipped model would not."""
    starts = [0, *map(STORY.index, grades)]
    ends = [*(len(STORY[:start].rstrip()) for start in starts[1:]), len(STORY.rstrip())]
    spans = [
        scant.Span(f"T{number}", "SDS", ((start, end),), attributes={"grade": grade} if grade else {})
        for number, (start, end, grade) in enumerate(
            zip(starts, ends, [None, *grades.values()], strict=True), 1
        )
    ]
    return [scant.Document("story", STORY, scant.Annotation.of(spans))]


def openings(model, granularity=None):
    return [scene.opening.split()[0] for scene in scant.segment(STORY, model, granularity=granularity)]


def test_it_learns_the_labels_and_records_the_unlabelled_texts(cli, small, tmp_path):
    plain = write(tmp_path / "plain" / "shop.txt", SHOP).parent
    chosen, model = {**small, "unlabelled": str(plain), "epochs": 60}, tmp_path / "model"
    scant.train("segmenter", cut_at({'"Across': None}), model, settings=chosen)
    assert openings(model) == ["Ines", '"Across']
    assert {passage.grade for passage in scant.segment(STORY, model)} == {None}
    text, out = write(tmp_path / "shop.txt", SHOP.replace("\n", "\r\n")), tmp_path / "out"
    cli("segment", text, "--model", model, "-o", out)
    assert "was trained on shop" in cli("evaluate", out, out, code=1).stderr
    with pytest.raises(scant.ScantError, match="holds the held-out text"):
        scant.train("segmenter", "sample:train", dev=[scant.segment(SHOP).document], settings=chosen)


@pytest.mark.parametrize("name", ["segmenter", "accurate"])
def test_each_granularity_is_a_grade_that_it_learnt(small, tmp_path, name):
    gold = cut_at({'"Is it': 1, "She counted": 3, '"Get up': 2})
    scant.train(name, gold, tmp_path / "model", settings={**small, "epochs": 150, "rate": 0.01})
    assert openings(tmp_path / "model", "coarse") == ["Ines", "She"]
    assert openings(tmp_path / "model") == ["Ines", "She", '"Get']
    fine = scant.segment(STORY, tmp_path / "model", granularity="fine")
    assert [scene.grade for scene in fine][1:] == [1, 3, 2]


def test_dev_texts_need_no_cut_of_each_grade(small):
    gold = cut_at({'"Across': 2})
    dev = [scant.Document("retold", STORY.replace("lamp", "vase"), gold[0].annotation)]
    model = scant.train("segmenter", gold, dev=dev, settings={**small, "epochs": 60, "rate": 0.01})
    assert (openings(model, "coarse"), openings(model)) == (["Ines"], ["Ines", '"Across'])


def test_a_student_has_seen_what_its_teacher_has(small, tmp_path):
    brief = {**small, "epochs": 1}
    scant.train("accurate", cut_at({'"Across': None}), tmp_path / "teacher", settings=brief)
    other = [scant.segment(SHOP, scenes=2).document]
    student = scant.train("segmenter", other, settings={**brief, "teacher": str(tmp_path / "teacher")})
    assert student.has_seen(scant.Document("story", STORY).layout)
    with pytest.raises(scant.UsageError, match="cannot be the start"):
        scant.train("segmenter", other, settings={"start": str(tmp_path / "teacher")})


def test_a_network_that_is_exported_wrongly_is_never_saved(small):
    import torch

    from scant.models.convolutions import as_onnx

    class Changeable(torch.nn.Module):
        def forward(self, rows):
            return rows + (2 if torch.onnx.is_in_onnx_export() else 1)

    with pytest.raises(AssertionError, match="not close"):
        as_onnx(Changeable(), rows=torch.ones(2, 3))


def test_training_can_go_on_from_the_shipped_model(small):
    shipped, gold = scant.load_model("segmenter"), cut_at({'"Across': None})
    unmoved = scant.train("segmenter", gold, settings={"start": "segmenter", "epochs": 1, "rate": 1e-9})
    prose = shipped.featurize(gold[0].layout)
    assert unmoved.probabilities(prose) == pytest.approx(shipped.probabilities(prose), abs=1e-3)
    assert set(shipped.provenance.texts) < set(unmoved.provenance.texts)
    taught = scant.train("segmenter", gold, settings={"start": "segmenter", "epochs": 30})
    assert openings(taught) == ["Ines", '"Across'] != openings(shipped)


def test_a_stopped_training_goes_on_to_the_same_weights(small, tmp_path, monkeypatch):
    from scant.models.segmenter import training

    def train(out, **settings):
        scant.train("segmenter", cut_at({'"Across': 2}), out, settings={**small, "epochs": 4, **settings})
        return [(out / name).read_bytes() for name in ("network.onnx", "model.json")]

    def step_until_stopped(*arguments):
        if not allowed:
            raise KeyboardInterrupt
        allowed.pop()
        take_step(*arguments)

    unbroken, take_step = train(tmp_path / "unbroken"), training.take_step
    monkeypatch.setattr(training, "take_step", step_until_stopped)
    allowed = [True, True]
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "model", checkpoints=str(tmp_path / "kept"))
    allowed = [True, True]
    assert train(tmp_path / "model", checkpoints=str(tmp_path / "kept")) == unbroken


def test_the_frozen_encoder_in_8_bits_stays_near_the_exact_one(small):
    import torch
    from transformers import AutoModel

    from scant.models.frozen import FrozenEncoder
    from scant.models.prose import Prose

    frozen = FrozenEncoder(small["encoder"], layers=2)
    pieces = frozen.tokenizer("a b, c d.", return_tensors="pt")
    exact = AutoModel.from_pretrained(small["encoder"])(**pieces).last_hidden_state[0, 1:-1]
    found = frozen.vectors(Prose.of(scant.Document("text", "a b, c d.").layout))
    assert torch.allclose(torch.tensor(found).float(), exact, atol=0.1)


def test_muon_steps_as_torchs_own_does(small):
    import torch

    from scant.models.muon import Muon

    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.ones(12, 5)) for _ in range(2))
    optimizers = (
        Muon([ours], 0.1, 0.05),
        torch.optim.Muon([theirs], 0.1, 0.05, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(12, 5)
        for optimizer in optimizers:
            optimizer.step()
    assert torch.allclose(ours, theirs, atol=0.01)
    assert (ours - 1).abs().max() > 0.05
