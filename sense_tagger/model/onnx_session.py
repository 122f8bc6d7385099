"""How ONNX Runtime is set to run our graphs."""

from pathlib import Path
from typing import Any


def open_session(graph: Path | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A batch to a core is faster than all cores on each batch. It also leaves no thread pool
    # behind, on which a forked process would hang.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    # The graph is built as it should run; the optimiser's fusions would slow it.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
