"""Linear layers as small ONNX Runtime programs, whose CPU kernels keep their weights packed.

Each runs on the calling thread alone, and computes a row in the same way whatever other rows it has.
"""

import os
from collections.abc import Mapping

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


class Program:
    def __init__(self, program: bytes) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports to Microsoft; read at import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.enable_cpu_mem_arena = False  # an arena for each layer would add up to gigabytes
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(program, options, ["CPUExecutionProvider"])
        self._session.disable_fallback()
        self._session._model_bytes = None  # a second copy of the weights, kept only for the fallback

    def __call__(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(["y"], {"x": x.contiguous().numpy()})[0])
