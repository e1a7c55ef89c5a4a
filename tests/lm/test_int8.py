import os
import subprocess
import sys

import pytest
import torch

import gumption
from gumption.lm import calibration
from gumption.lm.int8 import int8_program
from gumption.lm.products import Program


@pytest.mark.parametrize("inputs", [48, 256])
def test_a_product_survives_outliers_and_ignores_its_batch(inputs):
    torch.manual_seed(0)
    x, matrix, bias = torch.randn(50, inputs), torch.randn(40, inputs), torch.randn(40)
    x[:, 3] *= 200
    matrix[:, 3] /= 200
    layer = Program(int8_program(matrix, bias, x))
    plain = x @ matrix.T + bias
    assert (layer(x) - plain).norm() / plain.norm() < 0.025
    assert all(
        torch.equal(layer(x[start:end]), layer(x)[start:end]) for start, end in [(0, 1), (7, 10), (3, 44)]
    )
    assert torch.allclose(layer(torch.zeros(1, inputs))[0], bias, atol=0.1)


def test_the_largest_products_do_not_saturate():
    x = torch.zeros(1, 64)
    x[0, ::32] = 1  # mixes to all equal values, as do these weights
    assert float(Program(int8_program(x, None, torch.cat((x, 0 * x, -x))))(x)) == pytest.approx(2, rel=0.02)


def answers(folder):
    model = gumption.load(folder, device="cpu")
    return model.infer(["a dog"], raw=True, max_tokens=3), model.engine().precision


def test_the_cache_is_reused_and_mended(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("GUMPTION_CACHE", str(tmp_path))
    first = answers(tiny("llama", True))
    (path,) = tmp_path.iterdir()
    written = path.stat().st_mtime_ns
    assert first[1] == "int8" and answers(tiny("llama", True)) == first and path.stat().st_mtime_ns == written
    path.write_bytes(path.read_bytes()[:500])
    assert answers(tiny("llama", True)) == first


def test_a_cache_that_cannot_be_written_is_no_obstacle(tiny, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GUMPTION_CACHE", str(tmp_path / "file" / "cache"))
    assert answers(tiny("gpt2", True))[1] == "int8"
    assert "GUMPTION_CACHE" in caplog.text


def test_a_model_that_int8_would_change_runs_in_float32(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("GUMPTION_CACHE", str(tmp_path))
    monkeypatch.setattr(calibration, "TOLERANCE", 0.0)
    assert [answers(tiny("gpt1", True))[1] for _ in range(2)] == ["float32", "float32"]


def test_onnx_runtime_is_told_not_to_report_before_it_is_imported():
    code = (
        "import os, sys, gumption.lm.products as p; assert 'onnxruntime' not in sys.modules; p._runtime(); "
    )
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "1\n"
