import hashlib
import subprocess
import sys

import pytest

from literatim import ModelError, Reader

FILES = (b"weights" * 50_000, b"settings")


def fetching(model):
    code = f"from literatim.models.hub import Published; {model!r}.fetch('--model')"
    return subprocess.Popen([sys.executable, "-c", code])


def test_the_command_fetches_once_into_the_cache(hub, run, tmp_path):
    hub.publish("ppocr-tiny", *FILES)
    folder = tmp_path / "cache" / "models" / "PP-OCRv6_tiny_rec_onnx"
    for _ in range(2):
        assert run("download", "ppocr-tiny").out == f"{folder}\n"
    assert [path.read_bytes() for path in sorted(folder.iterdir())] == list(FILES)
    assert len(hub.requests) == 2


def test_a_wrong_name_is_refused_before_anything_is_fetched(hub, run):
    result = run("download", "ppocr", "pp-ocr")
    assert (result.status, hub.requests) == (2, [])
    assert "ppocr-cyrillic" in result.err


def test_a_wrong_hash_says_both_values_and_keeps_nothing(hub, tmp_path):
    model = hub.publish("ppocr", *FILES, pinned=False)
    found = hashlib.sha256(FILES[0]).hexdigest()
    with pytest.raises(ModelError, match=f"{found}, where {model.sha256} .* --model"):
        Reader("ppocr")
    assert not model.weights.exists()


def test_an_answer_that_is_not_the_hubs_is_not_kept(hub):
    model, hub.fault = hub.publish("ppocr", *FILES), "portal"
    with pytest.raises(ModelError, match=f"127.0.0.1:{hub.server_port}/PaddlePaddle"):
        model.fetch("--model")
    assert list(model.weights.parent.iterdir()) == []
    hub.fault = None
    assert model.fetch("--model").read_bytes() == FILES[0]


def test_a_busy_hub_is_asked_again_with_the_token_and_no_telemetry(hub, monkeypatch):
    model, hub.fault = hub.publish("ppocr", *FILES), "busy"
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY")
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    monkeypatch.setenv("HF_HUB_OFFLINE", "no")
    assert fetching(model).wait() == 0
    assert {each["Authorization"] for each in hub.headers} == {"Bearer hf_test"}
    assert "torch" not in hub.headers[0]["User-Agent"]


def test_offline_the_error_says_where_the_file_belongs(hub, monkeypatch):
    model = hub.publish("ppocr", *FILES)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)  # it is read on import
    with pytest.raises(ModelError, match=f"put it in {model.weights.parent}.* --second-model"):
        Reader(second_model="ppocr")
    assert hub.requests == []


def test_two_processes_may_fetch_at_once(hub):
    model, hub.fault = hub.publish("ppocr", *FILES), "slow"
    both = [fetching(model) for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert [path.read_bytes() for path in sorted(model.weights.parent.iterdir())] == list(FILES)


def test_nothing_is_fetched_under_default_settings(hub):
    Reader().read("examples/sign.jpg")
    assert hub.requests == []
