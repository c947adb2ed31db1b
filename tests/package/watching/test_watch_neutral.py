"""Under watch a correct program computes the same, and afterwards torch is as it was."""

import gc
import random
import signal
import threading
import weakref
from contextlib import nullcontext

import pytest
import torch
from torch import nn
from torch.autograd.graph import saved_tensors_hooks
from torch.optim.optimizer import _global_optimizer_post_hooks, _global_optimizer_pre_hooks
from torch.utils import swap_tensors
from torch.utils.checkpoint import checkpoint

import tensorwalk as tw
from tensorwalk.watching.events import Event
from tensorwalk.watching.ledger import MAX_EVENTS, Account, Save


def train(model, batch, steps=2, **options):
    optimizer = torch.optim.Adam(model.parameters(), **options)
    for _ in range(steps):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
    return [*model.state_dict().values(), *(p.grad for p in model.parameters())]


def encoder():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2)


def transformer():
    return train(encoder(), torch.randn(2, 3, 8), foreach=True)


def transformer_inference_with_padding():
    padding = torch.tensor([[False, False, True], [False, True, True]])
    with torch.no_grad():
        return encoder().eval()(torch.randn(2, 3, 8), src_key_padding_mask=padding)


def batch_norm_twice_before_backward():
    block = nn.Sequential(nn.Conv1d(2, 2, 1), nn.BatchNorm1d(2), nn.ReLU(inplace=True))
    return train(nn.Sequential(block, nn.Dropout(), block), torch.randn(4, 2, 3), fused=True)


def recurrent_cells():
    x = torch.randn(3, 2, 4, requires_grad=True)
    return torch.autograd.grad(nn.GRU(4, 4)(nn.LSTM(4, 4)(x)[0])[0].sum(), x)


def checkpoints():
    x, block = torch.randn(4, requires_grad=True), nn.Sequential(nn.Tanh(), nn.Dropout())
    y = checkpoint(block, checkpoint(block, x, use_reentrant=False), use_reentrant=True)
    y.sum().backward()
    return x.grad


def second_derivatives():
    return torch.autograd.functional.hessian(lambda x: x.exp().prod(), torch.randn(3))


def writes_through_data():
    w = torch.randn(3, requires_grad=True)
    loss = w.square().sum()
    w.data += 3
    w.data = w.data * 2
    return torch.autograd.grad(loss, w)


def inference_mode():
    with torch.inference_mode():
        return nn.Linear(2, 2)(torch.randn(2)).add_(1)


def vmap_and_forward_mode():
    w = torch.randn(3, requires_grad=True)
    torch.vmap(lambda row: (row * w).add_(1).sin())(torch.randn(2, 3)).sum().backward()
    return w.grad, torch.func.jvp(torch.sin, (w,), (w,))[1]


def lazy_layers_and_autocast():
    with torch.autocast("cpu"):
        return train(nn.LazyLinear(2), torch.randn(2, 3))


def nested_tensors():
    rows = [torch.randn(2, 3), torch.randn(1, 3)]
    x = torch.nested.nested_tensor(rows, layout=torch.jagged, requires_grad=True)
    x.sin().values().sum().backward()
    return x.grad.values()


def own_hooks_inside():
    w = torch.randn(3, requires_grad=True)
    with saved_tensors_hooks(torch.Tensor.half, torch.Tensor.float):
        return torch.autograd.grad(w.exp().sum(), w)


def data_of_a_saved_activation_replaced():
    w = torch.randn(3, requires_grad=True)
    hidden = w * 1
    loss = hidden.square().sum()
    hidden.data = hidden.data.sign()
    return torch.autograd.grad(loss, w)


def attribute_of_a_saved_tensor():
    class Scaled(torch.autograd.Function):
        @staticmethod
        def forward(context, w):
            context.save_for_backward(w)
            return w * 1

        @staticmethod
        def backward(context, gradient):
            return gradient * getattr(context.saved_tensors[0], "scale", 1.0)

    w = nn.Parameter(torch.ones(1))
    w.scale = 5.0
    return torch.autograd.grad(Scaled.apply(w), w)


def scripted_attention():
    x = torch.randn(3, 2, 4)
    return torch.jit.script(nn.MultiheadAttention(4, 2))(x, x, x)


def transforms_of_torch_func():
    return torch.func.hessian(lambda x: x.exp().prod())(torch.randn(3))


def compiled():
    def forward(x):
        y = layer(x).relu_()
        torch._dynamo.graph_break()
        return y.mul(2).add_(1).sin()

    torch.compiler.reset()
    layer = nn.Linear(3, 3)
    try:
        torch.compile(forward, backend="eager")(torch.randn(2, 3)).sum().backward()
    finally:
        # Compiling turns these checks off for the whole process, and the clinic's tests need them.
        torch.distributions.Distribution.set_default_validate_args(True)
    return layer.weight.grad


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested", "ignore:`torch.jit.script`")
@pytest.mark.parametrize(
    "program",
    [
        transformer,
        transformer_inference_with_padding,
        batch_norm_twice_before_backward,
        recurrent_cells,
        checkpoints,
        second_derivatives,
        writes_through_data,
        inference_mode,
        vmap_and_forward_mode,
        lazy_layers_and_autocast,
        nested_tensors,
        own_hooks_inside,
        data_of_a_saved_activation_replaced,
        attribute_of_a_saved_tensor,
        scripted_attention,
        transforms_of_torch_func,
        compiled,
    ],
)
def test_same_results_gradients_and_random_state(program):
    outcomes = []
    for mode in (nullcontext, tw.watch):
        torch.manual_seed(0)
        with mode():
            outcomes.append((program(), torch.get_rng_state()))
    torch.testing.assert_close(*outcomes, rtol=0, atol=0)


STATEMENTS = [
    *("{a} = {b} * {c}", "{a} = {b} + w", "{a} = {b}.tanh()", "{a} = {b}.sqrt()", "{a} = w.exp()"),
    *("{a} = {b} / {c}", "{a} = {b}.softmax(0)", "{a} = {b}.t()", "{a} = {b} @ {c}"),
    *("{a} = {b}.detach()", "{a} = {b}.clone()", "{a} = layer({b})", "{a} = {b}.round()"),
    *("{a} = torch.dropout({b}, 0.5, True)", "{a} = {b} - {c}[0, :, None]", "{a}.clamp(min=0)"),
    *("{a} += {b}", "{a}.relu_()", "{a}[0] = {b}[1]", "{a}[[0, 0]] += 1", "{a}.data.mul_(2)"),
    *("{a}.data = {b}.data.sign()", "{a}.detach().zero_()", "{a}.detach().numpy()[0] = 1"),
    *("{a} = checkpoint(torch.sin, {b}, use_reentrant=False)", "{a}.register_hook(torch.neg)"),
    *("{a}.sum().backward(retain_graph=True)", "{a}.mean().backward()", "{a}.sum().item()"),
    *("optimizer.step()", "optimizer.zero_grad()", "layer.load_state_dict(layer.state_dict())"),
]


def run_statements(statements, seed):
    """The error of each statement that raised one, and every value at the end."""
    torch.manual_seed(seed)
    layer, w = nn.Linear(3, 3), nn.Parameter(torch.randn(3, 3))
    optimizer = torch.optim.SGD([w, *layer.parameters()], lr=0.1, momentum=0.5)
    names = {"x": w * 1, "y": layer(w), "z": torch.randn(3, 3), "w": w, "layer": layer}
    names |= {"__name__": "__main__", "optimizer": optimizer, "torch": torch}
    names["checkpoint"], errors = checkpoint, []
    for statement in statements:
        try:
            exec(statement, names)
        except RuntimeError as error:
            errors.append((statement, str(error)))
    tensors = [*map(names.get, "xyzw"), *layer.parameters(), w.grad, layer.weight.grad]
    return errors, [tensors, torch.get_rng_state()]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_random_programs_end_as_they_do_without_watch():
    for seed in range(80):
        draw = random.Random(seed)
        statements = [
            template.format(**dict(zip("abc", draw.choices("xyz", k=3), strict=True)))
            for template in draw.choices(STATEMENTS, k=25)
        ]
        errors, values = run_statements(statements, seed)
        with tw.watch():
            watched_errors, watched = run_statements(statements, seed)
        assert watched_errors == errors, seed
        torch.testing.assert_close(watched, values, rtol=0, atol=0, equal_nan=True, msg=str(seed))


@pytest.mark.skipif(not hasattr(signal, "SIGVTALRM"), reason="Windows has no such timer")
def test_ctrl_c_at_any_moment_arrives_and_leaves_nothing_behind():
    model, batch, draw = nn.Linear(4, 4), torch.randn(2, 4), random.Random(0)
    train(model, batch)
    before = state_of_torch()
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    gc.collect()
    gc.disable()  # Python drops an interrupt that lands in some other test's finaliser.
    try:
        for _ in range(60):
            with torch.enable_grad(), pytest.raises(KeyboardInterrupt), tw.watch():
                signal.setitimer(signal.ITIMER_VIRTUAL, draw.uniform(0.001, 0.004))
                for _ in range(1000):
                    model(batch).relu().sum().backward()
            assert state_of_torch() == before
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        gc.enable()


def test_the_readers_hooks_around_the_block_keep_running():
    packed, w = [], torch.ones(2, requires_grad=True)
    with saved_tensors_hooks(lambda x: packed.append(x) or x, lambda x: x), tw.watch():
        w.sin()
    assert len(packed) == 1


def state_of_torch():
    return (
        torch._C._len_torch_function_stack(),
        torch._C._autograd._top_saved_tensors_default_hooks(True),
        torch.autograd._engine_run_backward,
        torch.utils.weakref,
        nn.Module.train,
        nn.Module.load_state_dict,
        nn.MultiheadAttention.forward,
        nn.TransformerEncoderLayer.forward,
        nn.TransformerEncoder.forward,
        len(_global_optimizer_pre_hooks) + len(_global_optimizer_post_hooks),
    )


def test_nothing_is_left_after_an_error_or_after_threads_that_overlap():
    before = state_of_torch()
    with pytest.raises(KeyboardInterrupt), tw.watch(), tw.watch():
        raise KeyboardInterrupt
    assert state_of_torch() == before

    entered, may_leave, theirs = threading.Event(), threading.Event(), tw.watch()

    def work():
        with theirs:
            entered.set()
            may_leave.wait()
            torch.ones(1).mul_(2)

    worker = threading.Thread(target=work)
    with tw.watch() as ours:
        worker.start()
        entered.wait()
        torch.ones(1).add_(2)
    may_leave.set()
    worker.join()
    assert state_of_torch() == before
    assert [event.operation for event in ours.events + theirs.events] == ["add_", "mul_"]


def test_nothing_is_left_after_a_step_that_raises():
    table = nn.Embedding(2, 2, sparse=True)
    optimizer, before = torch.optim.Adam(table.parameters()), state_of_torch()
    with pytest.raises(RuntimeError, match="sparse"), tw.watch():
        table(torch.tensor([0])).sum().backward()
        optimizer.step()
    assert state_of_torch() == before


def test_a_fused_step_is_seen_even_where_torch_does_not_count_it():
    w = torch.ones(2, requires_grad=True)
    with tw.watch() as watch:
        loss = w.square().sum()
        loss.backward(retain_graph=True)
        torch.optim.Adam([w], fused=True).step()
    expected = "overwrite" if w._version else "uncounted"
    assert (watch.events[-1].action, watch.events[-1].operation) == (expected, "Adam.step")


def test_a_dropped_graph_is_freed_without_the_garbage_collector():
    gc.disable()
    try:
        with tw.watch():
            y = torch.ones(3, requires_grad=True).exp()
            storage = weakref.ref(y.untyped_storage())
            del y
            assert storage() is None
    finally:
        gc.enable()


@pytest.fixture
def swapping():
    torch.__future__.set_swap_module_params_on_conversion(True)
    gc.disable()  # A swap must not wait for the collector.
    yield
    gc.enable()
    torch.__future__.set_swap_module_params_on_conversion(False)


def test_a_watched_model_can_be_converted_and_loaded_by_swapping(swapping):
    def program(block):
        torch.manual_seed(0)
        with block:
            model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2), nn.Linear(2, 1))
            train(model, torch.randn(4, 2))
            model.double().load_state_dict({k: v.clone() for k, v in model.state_dict().items()})
            loss = model(torch.randn(4, 2).double()).square().sum()
            loss.backward()  # Its graph outlives the block.
        return model.float().state_dict()

    torch.testing.assert_close(program(tw.watch()), program(nullcontext()), rtol=0, atol=0)


def test_only_the_readers_own_weak_reference_stops_a_swap():
    a, b, w = torch.zeros(2), torch.ones(2), torch.ones(2, requires_grad=True)
    with tw.watch():
        (a * w + b * w).sum().backward()
        swap_tensors(a, b)
        theirs = weakref.ref(a)
        with pytest.raises(RuntimeError, match="weakref"):
            swap_tensors(a, b)
    assert theirs().tolist() == [1, 1]


def test_records_do_not_grow_with_the_loop():
    def live_records():
        gc.collect()
        return sum(type(o) in (Event, Save, Account, torch.Tensor) for o in gc.get_objects())

    frozen = nn.Linear(2, 2).requires_grad_(False)
    model = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), frozen)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    counts = []
    with tw.watch() as watch:
        for _ in range(2):
            for _ in range(200):
                model(torch.ones(2)).square().sum().backward()
                optimizer.step()
            counts.append(live_records())
    assert counts[1] <= counts[0]
    assert len(watch.events) == MAX_EVENTS
    assert repr(watch.timeline()).count(" v") < 40 and "left out" in repr(watch.timeline())


def test_the_timeline_tells_harmless_writes_from_harmful_ones():
    w = torch.ones(2, requires_grad=True)
    with tw.watch() as watch:
        y = w * 3
        y += 1
        z = y.sin()
        with tw.watch() as inner:
            y.data.zero_()
        y[0] = y[1]
        del z
        y.relu_()
    assert [(event.action, event.operation, event.version) for event in watch.events] == [
        ("write", "+=", 1),
        ("save", "sin", 1),
        ("uncounted", "zero_", 1),
        ("overwrite", "[...] =", 2),
        ("write", "relu_", 3),
        ("save", "relu_", 3),
    ]
    assert len(inner.events) == 1
    assert "y += 1" in watch.timeline()._repr_html_()


@pytest.mark.parametrize("last", [0, -1, 1001, 2.5, "all"])
def test_a_bad_length_is_refused(last):
    with pytest.raises(ValueError, match="from 1 to 1000"):
        tw.watch().timeline(last)


def test_a_running_watch_cannot_be_entered_again():
    with tw.watch() as watch, pytest.raises(RuntimeError, match="already running"), watch:
        pass
    assert "Nothing was saved" in repr(watch.timeline())
