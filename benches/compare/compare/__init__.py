"""Times lanekit beside the libraries that it means to replace."""

from compare import torch_peer

torch_peer.load_cpp_runtime()
