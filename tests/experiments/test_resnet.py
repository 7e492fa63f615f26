import json
import shutil

import huggingface_hub as hub
import numpy as np
import pytest
from huggingface_hub import constants

import conftest
from lesson_lib import PoolSpec, load_image
from lesson_lib.experiments import resnet
from lesson_lib.experiments.pretrained import NAMES, WEIGHTS, is_loaded, load_resnet

LABELS = json.dumps({"id2label": {str(i): f"class {i}, or so" for i in range(1000)}})


@pytest.fixture(scope="module")
def cat():
    return resnet.prepare(load_image("chelsea"))


@pytest.fixture
def real_weights(trained_resnet):
    return hub.try_to_load_from_cache(WEIGHTS.model, WEIGHTS.name, revision=WEIGHTS.revision)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """The hub's own switch, and an empty cache."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def refuse(*_, **__):
    raise RuntimeError("no connection\nand a long story")


def put_in_cache(cache, file, content):
    snapshot = cache / f"models--{file.model.replace('/', '--')}" / "snapshots" / file.revision
    snapshot.mkdir(parents=True)
    (snapshot / file.name).write_text(content)


def test_the_scores_are_pytorchs(trained_resnet, cat):
    """Recorded from torch.nn.functional 2.13 on the same input, with batch norms left unfolded."""
    recorded = [-11.12178, -1.61283, 2.1, -9.90507]
    assert np.allclose(trained_resnet.scores(cat)[[0, 281, 285, 999]], recorded, atol=1e-4)
    assert repr(trained_resnet.classify(cat)) == "[Egyptian cat, 95%, tabby, 2%, tiger cat, 1%]"


def test_the_bundled_layer_is_the_networks_first(trained_resnet):
    assert all(map(np.allclose, resnet.first_filters(), trained_resnet.stem))


def test_the_pooling_can_be_swapped_for_a_spec_of_either_layout(trained_resnet, cat):
    assert trained_resnet.features(cat, PoolSpec("avg", 4, layout="NHWC")).shape == (512, 4, 4)


def test_a_folder_needs_no_hub(real_weights, offline, tmp_path, monkeypatch):
    shutil.copy(real_weights, tmp_path / WEIGHTS.name)
    (tmp_path / NAMES.name).write_text(LABELS, encoding="utf-8-sig")
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    assert load_resnet("~").names[285] == "class 285"


def test_the_hub_is_not_asked_a_second_time(trained_resnet, monkeypatch):
    monkeypatch.setattr(hub, "hf_hub_download", refuse)
    assert load_resnet().names == trained_resnet.names


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "config.json cannot be read"),
        ({"config.json": '{"architecture": "resnet18"}'}, "config.json is damaged, or another"),
        ({"config.json": "[]"}, "config.json is damaged"),
        ({"config.json": LABELS[:99]}, "config.json is damaged"),
        ({"config.json": LABELS}, "model.safetensors cannot be read"),
        ({"config.json": LABELS, "model.safetensors": ""}, "model.safetensors is damaged"),
    ],
)
def test_a_folders_fault_is_named(files, said, tmp_path, capsys):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert load_resnet(tmp_path) is None
    assert said in capsys.readouterr().out


def test_without_a_connection_the_cause_and_the_cure_are_given(offline, monkeypatch, capsys):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub, "hf_hub_download", refuse)
    assert not is_loaded(load_resnet())
    said = capsys.readouterr().out
    assert "(no connection)" in said and "load_resnet(folder)" in said and "This code needs" in said


def test_a_damaged_copy_is_named_offline(offline, capsys):
    put_in_cache(offline, NAMES, LABELS)
    put_in_cache(offline, WEIGHTS, "cut short")
    assert load_resnet() is None
    assert "model.safetensors of the Hugging Face model timm" in (said := capsys.readouterr().out)
    assert "is damaged" in said and "offline mode is on" in said


def test_a_damaged_copy_is_downloaded_again(real_weights, offline, monkeypatch):
    put_in_cache(offline, NAMES, LABELS)
    put_in_cache(offline, WEIGHTS, "cut short")
    monkeypatch.setattr(hub, "hf_hub_download", lambda *_, **__: real_weights)
    assert load_resnet().head.shape == (1000, 512)


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_offline_the_tests_skip_with_a_reason_but_not_in_ci(ci, outcome, offline, monkeypatch):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(conftest, "network_or_reason", conftest.network_or_reason.__wrapped__)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="offline") as raised:
        conftest.require_network()
    assert raised.type is outcome.Exception
