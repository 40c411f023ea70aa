"""PyTorch on either device, and JAX on its default one."""

import ctypes

import pytest
from support import all_pass, bench, causes

import assay


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_a_module_is_a_reference_in_fp64(torch, device, dtype):
    nn = torch.nn
    model = nn.Sequential(nn.Linear(64, 64), nn.LayerNorm(64), nn.GELU())
    model.to(device, getattr(torch, dtype))
    x = torch.randn(32, 64, device=device).to(getattr(torch, dtype))
    variants = {"model": model, "closure": lambda x: model(x), "short": model[:2]}
    rows = bench(variants, x)
    assert causes(rows) == {"model": "pass", "closure": "pass", "short": "wrong-values"}
    assert rows["model"]["check"]["reference"] == "fp64"
    assert 0 < rows["model"]["error"] < torch.finfo(x.dtype).eps * 4
    assert model[0].weight.dtype == x.dtype


def test_views_and_narrow_types_reach_the_variant(torch, device):
    x = torch.randn(4, 8, 6, 6, device=device).to(memory_format=torch.channels_last)[:, 1:]
    bias = torch.randn(1, device=device).expand(6)
    mask = torch.rand(6, device=device) > 0.5
    narrow = torch.randn(6, device=device).to(torch.float8_e4m3fn)
    args = (x, bias, mask, narrow)

    def reference(x, bias, mask, narrow):
        return (x + bias) * mask + narrow.float()

    def spy(*seen):
        assert [(t.stride(), t.dtype, t.device) for t in seen] == [
            (t.stride(), t.dtype, t.device) for t in args
        ]
        return reference(*seen)

    all_pass(bench([reference, spy], *args))


def test_a_reference_that_would_assert_keeps_the_given_ranges(torch, device):
    p, target = torch.rand(256, device=device), torch.rand(256, device=device)
    all_pass(bench(torch.nn.functional.binary_cross_entropy, p, target))
    table = torch.randn(10, device=device)
    all_pass(bench(lambda table, p: table[(p * 9).long()], table, p))


def test_gradients_are_checked(torch, device):
    def product(slope):
        class Product(torch.autograd.Function):
            @staticmethod
            def forward(context, x, weight):
                context.save_for_backward(x, weight)
                return x * weight

            @staticmethod
            def backward(context, gradient):
                x, weight = context.saved_tensors
                of_weight = (gradient * x).sum(0) * slope
                return gradient.mul_(weight), of_weight

        return Product.apply

    variants = {"torch": lambda x, weight: x * weight, "right": product(1), "wrong": product(1.1)}
    x, weight = torch.randn(32, 64, device=device), torch.randn(64, device=device)
    all_pass(bench(variants, x, weight))
    rows = bench(variants, x, weight, gradients=True)
    assert causes(rows) == {"torch": "pass", "right": "pass", "wrong": "wrong-values"}
    assert "gradient of weight" in rows["wrong"]["failure"]["message"]
    all_pass(bench(variants, x.requires_grad_(), weight, gradients=True))
    assert x.grad is None


def test_a_compiled_variant_compiles_once_and_before_timing(torch, device):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph.forward

    def gelu(x):
        return torch.nn.functional.gelu(x) * 2

    compiled = torch.compile(gelu, backend=backend)
    all_pass(bench({"compiled": compiled, "eager": gelu}, torch.randn(32, 64, device=device)))
    assert len(graphs) == 1


@pytest.mark.parametrize("allocate", ["empty_like", "zeros_like"])
def test_a_write_past_a_tensor_that_the_variant_allocates(torch, allocate):
    def spills(x, extra):
        y = getattr(torch, allocate)(x)
        torch.mul(x, 2, out=y)
        if y.untyped_storage().resizable():  # Only a fenced tensor has room behind it.
            return y
        ctypes.memset(y.data_ptr() + 4 * y.numel(), 0, extra)
        return y

    def grows(x):
        return torch.empty(1).resize_(x.shape).copy_(x * 2)

    variants = {"within": lambda x: spills(x, 0), "past": lambda x: spills(x, 1), "grows": grows}
    rows = bench(variants, torch.randn(100))
    assert causes(rows) == {"within": "pass", "past": "out-of-bounds", "grows": "pass"}
    assert "past the end of float32[100]" in rows["past"]["failure"]["message"]


def test_unusable_tensors_are_named(torch):
    x = torch.randn(4, 4)
    for weight, message in [(x.to_sparse(), "sparse"), (x.to("meta"), "on the device meta")]:
        with pytest.raises(assay.InputError, match=f"'weight' is {message}"):
            assay.bench(lambda x, weight: x, x, weight)


def test_jax():
    jax = pytest.importorskip("jax")
    x = jax.random.normal(jax.random.key(0), (64, 256))
    variants = {
        "eager": jax.nn.softmax,
        "jit": jax.jit(jax.nn.softmax),
        "columns": jax.jit(lambda x: jax.nn.softmax(x, 0)),
    }
    for options in ({}, {"gradients": True}):
        rows = bench(variants, x, **options)
        assert causes(rows) == {"eager": "pass", "jit": "pass", "columns": "wrong-values"}
        assert rows["jit"]["check"]["reference"] == "fp64"
        assert "other-stream" not in {flag["kind"] for flag in rows["jit"]["flags"]}
    all_pass(bench(lambda x: (x @ x.T, x.argmax(-1)), x))
    all_pass(bench(jax.nn.relu, x.astype("bfloat16")))
