"""`bert`, `bert-pair` and `ltuhh`, on a tiny encoder and on stories whose scenes follow a rule."""

import json
import logging
import random
import re
import shutil

import numpy as np
import pytest
from encoders import write_tiny_encoder
from stories import write_pair

import scant
from scant.errors import ScantError
from scant.models.baselines.scenes.neural import EncoderInput
from scant.models.examples import Selection
from scant.models.registry import create
from scant.text.layout import Layout
from scant.text.sentences import split_sentences

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

FILLER = ["The kettle sang.", "The rain fell.", "The dog slept.", "The fire burned low."]
OPENING, CLOSING, SUMMARY = "Next morning came.", "So night ended.", "Many years passed."
QUICK = {"learning_rate": 5e-3, "epochs": 6, "batch_size": 16}
QUICK_LTUHH = QUICK | {
    "head_learning_rate": 5e-3,
    "type_learning_rate": 5e-3,
    "type_head_learning_rate": 5e-3,
    "side_tokens": 4,
}


def write_stories(folder, seed, count, cues=True):
    """Give each text's chains: one character for each segment. Without cues, nothing else marks a scene."""
    generator, records = random.Random(seed), []
    for story in range(count):
        text, lines, clusters = "", [], []
        for number in range(1, 7):
            sentences = generator.choices(FILLER, k=generator.randint(3, 6))
            scenic = not cues or number != 3
            if cues:
                sentences = [OPENING, *sentences, CLOSING] if scenic else [SUMMARY] * 3
            start, passage = len(text), " ".join(sentences)
            text += passage + " "
            lines += [f"T{number}\tSDS {start} {start + len(passage)}\t{passage}"] * scenic
            clusters.append([[start + at, start + at + 3] for at, _ in split_sentences(passage)])
        write_pair(folder, *lines, name=f"story{story}", text=text)
        records.append({"text": text, "clusters": clusters})
    return records


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Threads only wait for each other at this size."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    words = re.findall(r"\w+", " ".join([*FILLER, OPENING, CLOSING, SUMMARY]))
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"), words)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stories")
    for seed, (split, count) in enumerate({"train": 4, "dev": 1, "test": 2}.items()):
        write_stories(folder / split, seed, count)
    return folder


@pytest.fixture
def train(encoder, data):
    def run(name, source=data / "train", dev=data / "dev", **settings):
        quick = QUICK_LTUHH if name == "ltuhh" else QUICK
        return scant.train(name, source, dev=dev, settings={"encoder": encoder, **quick, **settings})

    return run


def scores(model, source):
    return np.concatenate(
        [
            model.score(model.featurize(one.layout)).scores
            for one in Selection("scenes").labelled(scant.read(source))
        ]
    )


def measure(model, source):
    """F1 on what the model is taught: the `boundary` label, or else openings with their types."""
    if model.label == "opens":
        return scant.evaluate(source, model.predict(source)).as_json()["mean"]["stss_f1"]
    gold = np.concatenate(
        [model.targets(one.labels) for one in Selection("scenes").labelled(scant.read(source))]
    )
    found = scores(model, source) >= model.threshold
    return 2 * (gold & found).sum() / (gold.sum() + found.sum())


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("bert", {}),
        ("bert-pair", {"epochs": 12}),
        ("bert-uncased", {"precision": "bfloat16", "tuned_layers": 1, "negatives": 1}),
        ("ltuhh", {}),
        ("ltuhh", {"joint": True}),
    ],
)
def test_it_learns_and_comes_back_from_disk(train, data, tmp_path, name, settings):
    model = train(name, **settings)
    untaught = train(name, **settings | {"epochs": 1, "max_examples": 1})
    assert measure(model, data / "test") > 0.85 > measure(untaught, data / "test")

    model.save(tmp_path / "model")
    loaded = scant.load_model(tmp_path / "model")
    assert scores(loaded, data / "test") == pytest.approx(scores(model, data / "test"), abs=1e-6)
    scant.export(loaded.predict(data / "test"), tmp_path / "found", format="brat")
    assert not scant.validate(tmp_path / "found").problems


def test_the_seed_decides_everything(train, data):
    one, other = (scores(train("bert", epochs=1, negatives=1), data / "test") for _ in range(2))
    assert one.tolist() == other.tolist()


def test_the_defaults_are_the_thesis():
    names = "bert", "bert-uncased", "bert-pair", "bert-pair-uncased"
    found = [create(name).settings for name in names]
    assert [(one.epochs, one.max_length) for one in found] == [(3, 128), (5, 256), (10, 512), (10, 512)]
    assert {one.learning_rate for one in found} == {1.44e-5}
    assert ["uncased" in one.encoder for one in found] == [False, True, False, True]


def test_subsampling_keeps_the_true_rate_of_boundaries(train, tmp_path):
    for story in range(4):
        text = " ".join([FILLER[0]] * 40)
        write_pair(tmp_path, f"T1\tSDS 0 {len(text)}\t{text}", name=f"story{story}", text=text)
    model = train("bert", tmp_path, None, negatives=1, epochs=20)
    assert scores(model, tmp_path).mean() == pytest.approx(2 / 40, abs=0.03)


def test_only_the_top_layers_are_tuned(train, encoder):
    from safetensors.torch import load_file

    before = load_file(f"{encoder}/model.safetensors")
    after = train("bert", epochs=1, tuned_layers=1).network.encoder.cpu().state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed == {name for name in before if name.startswith(("encoder.layer.1.", "pooler."))}


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (EncoderInput(before="a b c d e f", after="g h i j k l"), "[CLS] d e f [SEP] g h i [SEP]"),
        (EncoderInput(before="a b c d e f", after="g"), "[CLS] b c d e f [SEP] g [SEP]"),
        (EncoderInput("x y", "a b c d", "e f g h"), "[CLS] x y [SEP] c d e f [SEP]"),
        (EncoderInput("x y", "", "e f g h i"), "[CLS] x y [SEP] e f g h [SEP]"),
        (EncoderInput("a b c d e f g h i"), "[CLS] a b c d e f g [SEP]"),
    ],
)
def test_long_inputs_lose_their_far_ends(encoder, item, expected):
    from scant.models.baselines.scenes.network import EncoderClassifier

    network = EncoderClassifier(encoder, create("bert", {"max_length": 9}).settings, 0, 1)
    assert network.tokenizer.decode(network.encode(item)["input_ids"]) == expected


def test_a_users_chains_find_scenes_that_only_the_characters_mark(train, tmp_path):
    records = write_stories(tmp_path / "train", 0, 5, False) + write_stories(tmp_path / "test", 1, 2, False)
    chains = tmp_path / "chains.jsonl"
    chains.write_text("\r\n\r\n".join(map(json.dumps, records)), encoding="utf-8-sig")
    with_them, without = (
        train("ltuhh", tmp_path / "train", None, chains=str(chains), characters=used, joint=True)
        for used in (True, False)
    )
    f1s = [
        measure(model.decoding(decoder="top-k", scenes=6), tmp_path / "test")
        for model in (with_them, without)
    ]
    assert f1s[0] > 0.9 > 0.6 > f1s[1]
    with pytest.raises(ScantError, match="has no chains for the text that begins 'New"):
        with_them.featurize(Layout("New words."))


@pytest.mark.parametrize(
    "line",
    [
        "{",
        "[]",
        '{"text": "ab"}',
        '{"text": "ab", "clusters": [[[0, 3]]]}',
        '{"text": "ab", "clusters": [[0, 1]]}',
        '{"text": ["a"], "clusters": []}',
    ],
)
def test_a_bad_line_of_chains_is_named(cli, data, tmp_path, line):
    (chains := tmp_path / "chains.jsonl").write_text(f"\n{line}\n")
    result = cli("train", "ltuhh", data / "dev", "-o", tmp_path / "out", "--set", f"chains={chains}", code=1)
    assert "chains.jsonl:2: each line must be" in result.stderr


@pytest.mark.parametrize(
    ("language", "pipeline", "text"),
    [
        (
            "en",
            "en_core_web_md",
            "Then Mary Turner said that she was cold. Mr. Turner lit his pipe. "
            "I gave her a coat. Mary thanked him.",
        ),
        (
            "de",
            "de_core_news_lg",
            "Da sagte Maria Becker, dass sie friere. Herr Becker nahm seine Pfeife. "
            "Ich gab ihr einen Mantel. Maria dankte ihm.",
        ),
    ],
)
def test_names_and_pronouns_are_linked(language, pipeline, text):
    pytest.importorskip(pipeline)
    gaps = create("ltuhh", {"language": language}).featurize(Layout(text))
    assert [gaps.character_counts(gaps.sides(gap, 1)) for gap in (1, 2, 3)] == [
        [1, 1, 0],
        [1, 2, 0],
        [2, 2, 1],
    ]
    assert gaps.character_counts(gaps.sides(2, 200)) == [2, 3, 2]


def test_entities_are_shares_and_surface_features_are_counts():
    text = '"STOP!" cried John in London. Nobody did.'
    gaps = create("ltuhh").featurize(Layout(text))
    before, _ = gaps.sides(1, 200)
    assert gaps.counts(before) == pytest.approx([1 / 9, 1 / 9, 0, 4, 1, 2, 1, 1])


def test_training_stops_when_dev_gets_worse_and_keeps_the_best_weights(train, data, tmp_path, caplog):
    text = " ".join([FILLER[0], OPENING, CLOSING, *FILLER, OPENING, CLOSING])
    start, end = text.index(FILLER[1]), text.index(FILLER[3]) - 1
    write_pair(tmp_path, f"T1\tSDS {start} {end}\t{text[start:end]}", text=text)  # against the rule
    with caplog.at_level(logging.INFO, "scant"):
        model = train("ltuhh", dev=tmp_path, joint=True, check_every=5, patience=2)
    checked = [int(step) for step in re.findall(r"step (\d+) of \d+: dev", caplog.text)]
    kept, planned = map(int, re.search(r"kept step (\d+) of (\d+)", caplog.text).groups())
    assert checked[-1] == kept + 10 < planned
    assert measure(model, data / "test") < 0.85


def test_a_search_keeps_its_best_trial(train, caplog):
    pytest.importorskip("optuna")
    with caplog.at_level(logging.INFO, "scant"):
        model = train("ltuhh", joint=True, trials=3, epochs=1)
    losses = re.findall(r"dev loss (\S+)", caplog.text)
    assert len(set(losses)) == 3
    assert f"{model.tuned['joint_dev_loss']:.6f}" == min(losses)
    assert 2e-5 <= model.tuned["joint_learning_rate"] <= 1e-4
    with pytest.raises(ScantError, match="needs dev documents"):
        train("ltuhh", dev=None, trials=2)


@pytest.mark.parametrize("name", ["bert-pair", "ltuhh"])
def test_odd_texts_get_a_valid_annotation(train, tmp_path, name):
    model = train(name, epochs=1, **{"type_stride": 5} if name == "ltuhh" else {})
    texts = ["", "Rain.", "* * *\n\n* * *", "rain " * 3000 + "fell. The dog\r\nslept. \u200b. 🙂 came."]
    for number, text in enumerate(texts):
        write_pair(tmp_path / "odd", name=f"text{number}", text=text)
    scant.export(model.predict(tmp_path / "odd"), tmp_path / "found", format="brat")
    report = scant.validate(tmp_path / "found")
    assert (report.documents, report.errors) == (len(texts), 0)


@pytest.mark.parametrize(
    ("setting", "code", "message"),
    [
        ("epochs=0", 2, "epochs must be 1 or more"),
        ("precision=half", 2, "bfloat16"),
        ("language=fr", 2, "de"),
        ("encoder={empty}", 1, "cannot load the encoder"),
    ],
)
def test_bad_settings_are_refused(cli, data, tmp_path, setting, code, message):
    setting = setting.format(empty=tmp_path)
    result = cli("train", "ltuhh", data / "dev", "-o", tmp_path / "out", "--set", setting, code=code)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("lost", "message"), [("tokenizer*", "has no tokenizer"), ("*.safetensors", "cannot load the encoder")]
)
def test_half_an_encoder_is_refused(train, encoder, tmp_path, lost, message):
    shutil.copytree(encoder, tmp_path / "half", ignore=shutil.ignore_patterns(lost))
    with pytest.raises(ScantError, match=message):
        train("bert", encoder=str(tmp_path / "half"))


def test_divergence_is_reported(train):
    with pytest.raises(ScantError, match="diverged"):
        train("bert", learning_rate=1e30, optimizer="sgd")
