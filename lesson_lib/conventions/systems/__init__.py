"""One file for each system. An op's signature is that system's own, with its defaults."""

from lesson_lib.conventions.system import System
from lesson_lib.conventions.systems import (
    caffe,
    darknet,
    deepboof,
    flax,
    keras,
    nd4j,
    nntrainer,
    onnx,
    pytorch,
    ruby_dnn,
    tensorflow,
    yarnn,
)

# Where two systems spell a call alike, the earlier one is meant.
ALL: dict[str, System] = {
    "pytorch": pytorch.SYSTEM,
    "keras": keras.SYSTEM,
    "onnx": onnx.SYSTEM,
    "flax": flax.SYSTEM,
    "ruby-dnn": ruby_dnn.SYSTEM,
    "yarnn": yarnn.SYSTEM,
    "deepboof": deepboof.SYSTEM,
    "nntrainer": nntrainer.SYSTEM,
    "nd4j": nd4j.SYSTEM,
    "tensorflow": tensorflow.SYSTEM,
    "caffe": caffe.SYSTEM,
    "darknet": darknet.SYSTEM,
}
