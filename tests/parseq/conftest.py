import pytest
import torch
from parseq_support import tiny_config, write_checkpoint

from literatim.nets.architectures import restore_network


@pytest.fixture(params=[1, 2], ids=["one layer", "two layers"])
def network(request):
    """Random weights, large enough for every token that a query sees to matter."""
    torch.manual_seed(0)
    network = restore_network(tiny_config(request.param), {}).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return network


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("parseq") / "weights.pt")
