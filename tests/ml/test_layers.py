import copy

import pytest
import torch
from scipy.spatial import cKDTree
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Batch, Data

from synmotor_ml.models.dgcnn import DGCNN
from synmotor_ml.nn import edge_conv
from synmotor_ml.nn.global_pool import GlobalPool
from synmotor_ml.nn.knn import nearest_neighbours
from synmotor_ml.runtime import choose_device

DEVICES = sorted({"cpu", choose_device()})


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def shaken(module):
    """With scales of both signs, and running statistics that are not the neutral ones."""
    for norm in (m for m in module.modules() if isinstance(m, nn.BatchNorm1d)):
        for values in norm.weight, norm.bias, norm.running_mean:
            nn.init.normal_(values)
        nn.init.uniform_(norm.running_var, 0.5, 2)
    return module


def assert_alike(ours, theirs, run_ours, run_theirs, x, tolerance):
    """In values, in all gradients, and in the running statistics left behind."""
    results = []
    for module, run in (ours, run_ours), (theirs, run_theirs):
        given = x.clone().requires_grad_()
        output = run(given)
        weights = torch.linspace(-1, 2, output.numel()).view_as(output).sin().to(output)
        gradients = torch.autograd.grad((output * weights).sum(), [given, *module.parameters()])
        results.append([output, *gradients, *(b for b in module.buffers() if b.ndim)])
    for a, b in zip(*results, strict=True):
        torch.testing.assert_close(
            a, b, rtol=tolerance, atol=tolerance * float(b.detach().abs().max())
        )


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-9), (torch.float32, 2e-4)])
@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize(("channels", "widths"), [(3, (64, 64)), (16, (24, 8)), (64, (64,))])
def test_edge_conv_equals_pygs(monkeypatch, device, dtype, tolerance, training, channels, widths):
    if (device, dtype) == ("mps", torch.float64):
        pytest.skip("MPS has no float64")
    monkeypatch.setattr(edge_conv, "_CPU_EDGES", 200)  # several chunks, and a short last one
    ours = shaken(edge_conv.EdgeConv(channels, widths)).to(device, dtype).train(training)
    layers = [ours.first, ours.first_norm, nn.LeakyReLU(0.2)]
    layers += [ours.second, ours.second_norm, nn.LeakyReLU(0.2)] if ours.second else []
    theirs = pyg.EdgeConv(nn.Identity())
    theirs.nn = copy.deepcopy(nn.Sequential(*layers))  # not through __init__, which resets it
    x = torch.randn(2 * 53, channels).to(device, dtype)
    neighbours = nearest_neighbours(x.view(2, 53, -1), 7)
    edges = torch.stack(
        [neighbours.flatten(), torch.arange(len(x)).repeat_interleave(7).to(device)]
    )
    assert_alike(
        ours, theirs, lambda x: ours(x, neighbours), lambda x: theirs(x, edges), x, tolerance
    )


@pytest.mark.parametrize("training", [True, False])
def test_global_pool_equals_the_plain_layers(training):
    ours = shaken(GlobalPool(12, 40)).double().train(training)
    theirs = copy.deepcopy(nn.Sequential(ours.linear, ours.norm, nn.LeakyReLU(0.2)))
    cloud = torch.arange(3).repeat_interleave(50)

    def plain(x):
        wide = theirs(x.flatten(0, 1))
        return torch.cat([pyg.global_max_pool(wide, cloud), pyg.global_mean_pool(wide, cloud)])

    assert_alike(
        ours, theirs, lambda x: torch.cat(ours(x)), plain, torch.randn(3, 50, 12).double() + 1, 1e-9
    )


def test_bf16_gradients_point_the_same_way():
    layer, x = shaken(edge_conv.EdgeConv(8, (64, 64))), torch.randn(512, 8)
    neighbours, gradients = nearest_neighbours(x[None], 16), []
    for bf16 in False, True:
        with torch.autocast("cpu", enabled=bf16):
            loss = layer(x, neighbours).square().sum()
        gradients.append(torch.autograd.grad(loss, list(layer.parameters())))
    for a, b in zip(*gradients, strict=True):
        assert torch.cosine_similarity(a.flatten(), b.flatten(), 0) > 0.99


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("points", "k", "offset"), [(2048, 32, 0), (301, 20, 0), (512, 8, 1e5), (8, 8, 0)]
)
def test_neighbours_are_a_kd_trees(device, points, k, offset):
    x = torch.randn(2, points, 3) * 10 + offset
    found = nearest_neighbours(x.to(device), k).cpu().view(2, points, k)
    for cloud, rows in enumerate(found):
        wanted, _ = cKDTree(x[cloud].double()).query(x[cloud].double(), k)
        distances = (x.flatten(0, 1)[rows] - x[cloud][:, None]).norm(dim=-1).sort().values
        assert distances.numpy() == pytest.approx(wanted, abs=1e-3)


def test_too_few_points_are_counted_and_equal_points_work():
    model = DGCNN(classes=7, screw_counts=3, k=8)
    with pytest.raises(ValueError, match="a cloud has 5"):
        model(Batch.from_data_list([Data(pos=torch.rand(5, 3))] * 2))
    output = model(Batch.from_data_list([Data(pos=torch.ones(64, 3))] * 2))
    assert all(tensor.isfinite().all() for tensor in output)


def test_the_layers_have_the_published_sizes():
    model = DGCNN(classes=7, screw_counts=3)
    found = sum(p.numel() for p in model.parameters() if p.ndim == 2)
    encoder = 6 * 64 + 64 * 64 + 128 * 64 + 64 * 64 + 128 * 64 + 192 * 1024
    heads = [(1216, 7), (1024, 5), (2048, 3), (1024 + 64 + 64, 28)]
    assert model.k == 32
    assert found == encoder + (5 + 3) * 64 + sum(a * 512 + 512 * 256 + 256 * b for a, b in heads)
