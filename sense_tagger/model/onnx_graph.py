"""Build the eight-bit ONNX graph of a BERT encoder that gives the vector at one piece.

The exporters' dynamic quantisation takes one scale for a whole batch, so that a line's answer
depends on its neighbours. Here every piece has its own scale. The last layer works on the target
alone.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from sense_tagger.model.onnx_session import open_session
from sense_tagger.model.weights import steady_product

# Without VNNI, x86 adds pairs of byte products in 16 bits, which full-range weights overflow.
_LARGEST_WEIGHT = 63
_ZERO = np.array(128, np.uint8)
_FUSED = "com.microsoft"

Arrays = Mapping[str, np.ndarray]


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Arrays, samples: Arrays) -> None:
        self.config, self.weights, self.samples = config, weights, samples
        self.inputs: dict[str, str] = {}
        self.corrections: dict[str, np.ndarray] = {}
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def _name(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        output = f"node{len(self.nodes)}"
        self.nodes.append(
            helper.make_node(kind, [*map(self._name, inputs)], [output], **attributes)
        )
        return output

    def shaped(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def quantise(self, x: str) -> tuple[str, str]:
        """Rows of floats as bytes, with the scale of each row."""
        highest, lowest = (self.op(kind, x, axes=[1]) for kind in ("ReduceMax", "ReduceMin"))
        largest = self.op("Max", highest, self.op("Neg", lowest), np.array(1e-6, np.float32))
        scales = self.op("Div", largest, np.array(127, np.float32))
        zeros = self.op("Expand", _ZERO, self.op("Shape", x, end=1))
        return self.op("QuantizeLinear", x, self.shaped(scales, -1), zeros, axis=0), scales

    def linears(self, x: str, *names: str, level: bool = True) -> list[str]:
        """Several products with one input, without their biases.

        A few channels of BERT's states are far larger than the rest, and would use up the eight
        bits. Levelling centres each channel and moves half of its spread into the weights, as in
        SmoothQuant (Xiao et al. 2023).
        """
        self.inputs[names[0]] = x
        samples = self.samples.get(names[0])
        mean = np.zeros(0) if samples is None else samples.mean(axis=0)
        spread = np.float32(1)
        if level and samples is not None:
            spread = np.sqrt(samples.std(axis=0) + 1e-3)
            x = self.op("Mul", self.op("Sub", x, mean), 1 / spread)
        rows, row_scales = self.quantise(x)
        products = []
        for name in names:
            weight = self.weights[f"{name}.weight"]
            levelled = weight * spread
            scales = np.maximum(np.abs(levelled).max(axis=1), 1e-8) / _LARGEST_WEIGHT
            whole = np.rint(levelled / scales[:, None])
            if samples is not None:
                # The bias puts back the mean, or where that stayed in, its rounding error.
                lost = weight if level else weight - whole * scales[:, None]
                self.corrections[name] = steady_product(lost, mean)
            factors = (whole.astype(np.int8).T, np.array(1, np.float32), scales, _ZERO)
            product = self.op("MatMulIntegerToFloat", rows, *factors, domain=_FUSED)
            products.append(self.op("Mul", product, row_scales))
        return products

    def bias(self, name: str) -> np.ndarray:
        return self.weights[f"{name}.bias"] + self.corrections.get(name, 0)

    def add_and_normalise(self, x: str, before: str, part: str) -> str:
        (projected,) = self.linears(x, f"{part}.dense", level=False)
        summed = self.op("Add", self.op("Add", projected, self.bias(f"{part}.dense")), before)
        return self.normalise(summed, f"{part}.LayerNorm")

    def normalise(self, x: str, name: str) -> str:
        # The fused SkipLayerNormalization is several times slower than this on a CPU.
        scale, epsilon = self.weights[f"{name}.weight"], self.config["layer_norm_eps"]
        return self.op("LayerNormalization", x, scale, self.bias(name), epsilon=epsilon)

    def embed(self) -> str:
        # RoBERTa's family counts positions from just after its padding piece.
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        table = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        words = self.op("Cast", self.op("Gather", table, "pieces"), to=TensorProto.FLOAT)
        positions = self.weights["embeddings.position_embeddings.weight"][first:]
        positions = positions + self.weights["embeddings.token_type_embeddings.weight"][0]
        length = self.op("Shape", "pieces", start=1)
        summed = self.op("Add", words, self.op("Slice", positions, np.array([0]), length))
        rows = self.shaped(summed, -1, self.config["hidden_size"])
        return self.normalise(rows, "embeddings.LayerNorm")

    def layer(self, x: str, name: str, last: bool) -> str:
        width = self.config["hidden_size"]
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        if last:
            keys_and_values = self.linears(x, *parts[1:])
            x = self.op("Gather", x, "targets")
            projected = [*self.linears(x, parts[0]), *keys_and_values]
        else:
            projected = self.linears(x, *parts)
        lines = self.op("Shape", "pieces", end=1)
        by_line = self.op("Concat", lines, np.array([-1, width]), axis=0)
        attended = self.op(
            "MultiHeadAttention",
            *(self.op("Reshape", rows, by_line) for rows in projected),
            np.concatenate([self.bias(part) for part in parts]),
            num_heads=self.config["num_attention_heads"],
            domain=_FUSED,
        )
        x = self.add_and_normalise(self.shaped(attended, -1, width), x, f"{name}.attention.output")
        (wide,) = self.linears(x, f"{name}.intermediate.dense")
        wide = self.op("BiasGelu", wide, self.bias(f"{name}.intermediate.dense"), domain=_FUSED)
        return self.add_and_normalise(wide, x, f"{name}.output")

    def model(self, layers: int, with_inputs: bool = False) -> bytes:
        x = self.embed()
        for number in range(layers):
            x = self.layer(x, f"encoder.layer.{number}", last=number == layers - 1)
        inputs = [
            helper.make_tensor_value_info("pieces", TensorProto.INT64, ["lines", "length"]),
            helper.make_tensor_value_info("targets", TensorProto.INT64, ["lines"]),
        ]
        outputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in (self.inputs.values() if with_inputs else [x])
        ]
        return helper.make_model(
            helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=9,
        ).SerializeToString()


def build_graph(
    config: Mapping[str, Any], weights: Arrays, layers: int, calibration: np.ndarray
) -> bytes:
    """`pieces` has a row a line, unpadded. `targets` indexes the pieces of all rows end to end.

    A rough graph is run on the `calibration` pieces first, to see each channel's mean and spread.
    """
    rough = _Graph(config, weights, {})
    session = open_session(rough.model(layers, True))
    seen = session.run(None, {"pieces": calibration, "targets": np.arange(calibration.size)})
    return _Graph(config, weights, dict(zip(rough.inputs, seen, strict=True))).model(layers)
