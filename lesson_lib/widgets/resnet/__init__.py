"""explore_resnet: change the pooling of a trained network, and watch its answer and gradient."""

from lesson_lib.widgets.resnet.view import ResNetView, explore_resnet

__all__ = ["ResNetView", "explore_resnet"]
