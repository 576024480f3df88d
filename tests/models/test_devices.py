import pytest

from literatim import OptionError, Reader


@pytest.mark.parametrize(
    ("device", "message"),
    [("cuda", "onnxruntime-gpu"), ("CUDA:1", "onnxruntime-gpu"), ("tpu", "one of cpu, cuda")],
)
def test_a_missing_device_says_what_to_install(monkeypatch, device, message):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(OptionError, match=message):
        Reader(device=device)
