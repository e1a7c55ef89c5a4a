"""Linear layers as small ONNX Runtime programs, whose CPU kernels keep their weights packed.

Each runs on the calling thread alone, and computes a row in the same way whatever other rows it has.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import cast

import torch
from torch import Tensor


def build(lines: list[str], constants: Mapping[str, Tensor], bias: Tensor | None) -> bytes:
    """Serialise a program, in ONNX's text syntax, that computes `product` from `x`."""
    import onnx.parser  # slow to import, and not needed once a program is cached
    from onnx import numpy_helper

    last = "y = Identity(product)" if bias is None else "y = Add(product, bias)"
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>'
        f"linear (float[rows, inputs] x) => (float[rows, outputs] y) {{ {' '.join(lines)} {last} }}"
    )
    for name, tensor in {**constants, "bias": bias}.items():
        if tensor is not None:
            model.graph.initializer.append(numpy_helper.from_array(tensor.contiguous().numpy(), name))
    return bytes(model.SerializeToString())


def float_program(matrix: Tensor, bias: Tensor | None) -> bytes:
    return build(["product = MatMul(x, matrix)"], {"matrix": matrix.T}, bias)


@cache
def _runtime() -> ModuleType:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports to Microsoft; read at import
    import onnxruntime as ort

    # One pool of memory for all the layers: a pool each would add up to gigabytes, and with none
    # a tenth of the time goes to page faults.
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    with suppress(Exception):  # the program that uses us has registered its own
        ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))
    return cast(ModuleType, ort)


class Program:
    def __init__(self, program: bytes) -> None:
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(program, options, ["CPUExecutionProvider"])
        self._session.disable_fallback()
        self._session._model_bytes = None  # a second copy of the weights, kept only for the fallback

    def __call__(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(["y"], {"x": x.contiguous().numpy()})[0])
