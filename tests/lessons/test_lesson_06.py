"""What lesson 06 says of its results, checked by running its own cells on other seeds."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from course_utils import ops
from course_utils.teaching.explorers import cnn

SOURCE = Path(__file__).parents[2] / "solutions/source/06_train_a_cnn.py"
NOISE = 1  # percentage points, as the lesson says
SINGLE_SEED_GAP = 10  # the least that the lesson believes without several seeds


@pytest.fixture(scope="module")
def lesson():
    code = SOURCE.read_text(encoding="utf-8").replace("SEEDS = [0, 1, 2]", "SEEDS = [3, 4, 5]")
    names = {"display": lambda picture: None}
    exec(compile(code, SOURCE, "exec"), names)
    assert names["SEEDS"] == [3, 4, 5]
    return SimpleNamespace(**names)


def is_clearly_lower(better, worse):
    """The lesson's own rule: a gap of well over the noise, and dots that do not mix."""
    return max(better) < min(worse) and np.mean(worse) - np.mean(better) > 2 * NOISE


def measure_gap(a, b):
    return abs(np.mean(a) - np.mean(b))


def test_most_real_windows_are_tied_and_each_has_one_winner(lesson):
    assert lesson.tied.size == 50_176
    assert lesson.tied.mean() > 0.5
    assert (lesson.received != 0).mean() == 0.25
    assert lesson.received[0, 0, :2, :2].tolist() == [[1, 0], [0, 0]]


def test_the_gradient_worked_in_the_text(lesson):
    dx = ops.max_pool_backward(lesson.grid, [[1, 2], [3, 4]], 2, 2)
    assert lesson.grid[1, 2:].tolist() == [5, 0]
    assert dx[1, 2:].tolist() == [2, 0]


def test_the_losses_worked_in_the_text():
    losses = [ops.softmax_cross_entropy([[2, 1, 0]], [label])[0] for label in (0, 2)]
    assert losses == pytest.approx([0.41, 2.41], abs=0.005)
    assert np.log(np.exp([0, -1, -2]).sum()) + 2 == pytest.approx(losses[1])
    assert ops.softmax_cross_entropy([[7] * 10], [3])[0] == pytest.approx(2.30, abs=0.005)


def test_untrained_networks_guess_and_plain_steps_lower_the_loss(lesson):
    x, y = lesson.train_x[:32], lesson.train_y[:32]
    for seed in range(4):
        network = lesson.nn.Network(lesson.body + lesson.head, seed)
        assert network.error(lesson.validation_x, lesson.validation_y) > 80
        losses = []
        for _ in range(5):
            loss, grad = ops.softmax_cross_entropy(network.forward(x), y)
            for w, dw in zip(network.weights, network.backward(grad), strict=True):
                w -= 0.01 * dw
            losses.append(loss)
        assert losses == sorted(losses, reverse=True)


def test_the_slices_rule_gives_one_cell_for_each_window():
    for n, k, stride in np.ndindex(9, 4, 4):
        if stride and 0 < k <= n:
            rows, starts = ops.pool_out(n, k, stride), range(0, n - k + 1, stride)
            for i in range(k):
                assert list(range(n)[i : i + rows * stride : stride]) == [s + i for s in starts]


def test_the_worked_backward_passes_are_those_that_training_uses(lesson):
    (relu_gradient,) = lesson.nn.ReLU().backward(lesson.values, lesson.upstream)
    assert relu_gradient.tolist() == (lesson.upstream * lesson.is_open).tolist() == [[0, 6, 7, 0]]
    dense = lesson.nn.Dense(3, 2)
    dense.w = lesson.weights
    dx, dw, dbias = dense.backward(lesson.inputs, lesson.score_gradient)
    assert np.array_equal(dx, lesson.input_gradient) and np.array_equal(dw, lesson.weight_gradient)
    assert (dw[0, 0], dx[0, 0], dbias.tolist()) == (10, 2, [5, 3])


def test_the_test_split_is_disjoint_and_unused_until_the_last_section(lesson):
    splits = lesson.train_x, lesson.validation_x, lesson.test_x
    assert len({image.tobytes() for split in splits for image in split}) == 5000
    before, heading, _ = SOURCE.read_text(encoding="utf-8").partition("## 8. The test")
    assert heading and before.count("test_x") == before.count("test_y") == 1
    assert before.count("digits[") == 3  # the three splits


def test_validation_picks_the_default_rate(lesson):
    slow, chosen, fast = lesson.rate_errors.values()
    assert min(slow, fast) > chosen + 2 * NOISE
    assert list(lesson.rate_errors)[1] == lesson.nn.train.__kwdefaults__["rate"]


def test_it_reads_95_percent_through_the_students_layers(lesson):
    assert lesson.pool.pool is lesson.max_pool_batch
    assert lesson.pool.pool_backward is lesson.max_pool_batch_backward
    assert lesson.loss_function is lesson.softmax_cross_entropy
    assert lesson.final.error(lesson.test_x, lesson.test_y) < 5
    assert 0 < np.ptp(lesson.cnn_errors) < 2 * NOISE


def test_the_test_split_is_easier_than_the_validation_split(lesson):
    for network in lesson.network, *lesson.cnns:
        test_error = network.error(lesson.test_x, lesson.test_y)
        assert test_error < network.error(lesson.validation_x, lesson.validation_y)


def test_the_network_overfits(lesson):
    training, validation = (
        ops.softmax_cross_entropy(lesson.network.scores(x), y)[0]
        for x, y in [(lesson.train_x, lesson.train_y), (lesson.validation_x, lesson.validation_y)]
    )
    assert validation > 5 * training
    training_error = lesson.network.error(lesson.train_x, lesson.train_y)
    assert is_clearly_lower([training_error], lesson.measure_errors([lesson.network]))


def test_the_diagram_and_the_explorer_show_every_layer(lesson):
    alt = cnn.draw_network(lesson.network, lesson.train_x).alt
    assert "Conv, 1,168 weights: 16×14×14." in alt and alt.endswith("Dense, 7,850 weights: 10.")
    explorer = cnn.explore_activations(lesson.network, lesson.validation_x[:2])
    shapes = [
        explorer.frame(digit=1, **values).alt.split()[-2] for values in explorer.tour.values()
    ]
    assert shapes == [*["8×28×28"] * 2, "8×14×14", *["16×14×14"] * 2, "16×7×7", "784", "10"]


def test_the_three_ways_to_shrink_are_close(lesson):
    maximum, average, strided = lesson.shrinking.values()
    assert measure_gap(maximum, average) < NOISE
    assert 0 < np.mean(strided) - np.mean(maximum) < 2.5 * NOISE


def test_a_shuffle_hurts_the_cnn_alone(lesson):
    ordered_cnn, shuffled_cnn, mlp, shuffled_mlp = lesson.shuffling.values()
    assert 2.5 < lesson.mlps[0].size / lesson.network.size < 3
    assert is_clearly_lower(ordered_cnn, mlp) and 0.35 < np.mean(ordered_cnn) / np.mean(mlp) < 0.65
    assert is_clearly_lower(shuffled_mlp, shuffled_cnn) and max(shuffled_cnn) < 30
    assert measure_gap(mlp, shuffled_mlp) < NOISE
    assert lesson.surprised > 75


def test_learned_filters_stay_near_their_start_and_frozen_ones_do_about_as_well(lesson):
    assert lesson.likeness > 0.8
    assert not np.array_equal(lesson.initial, lesson.learned)
    learned, sobel, frozen_random = lesson.crafting.values()
    assert measure_gap(learned, sobel) < NOISE
    assert all(measure_gap(frozen_random, other) < 2 * NOISE for other in (learned, sobel))
    assert lesson.network.layers[3].w.size == 1152


def test_a_shift_fools_the_dense_head_and_hardly_the_global_one(lesson):
    dense, dense_shifted, brief, pooled, pooled_shifted = lesson.heads.values()
    assert 4 < np.mean(dense) < 6 and 40 < np.mean(dense_shifted) < 60
    assert is_clearly_lower(dense, pooled) and is_clearly_lower(pooled_shifted, dense_shifted)
    assert np.mean(pooled) < np.mean(brief) / 2
    # 4 is the total stride, and so the easiest shift: 2 is the control.
    half_stride = lesson.measure_errors([lesson.longer], ops.shift(lesson.validation_x, 0, 2))
    for shifted in pooled_shifted, half_stride:
        assert measure_gap(pooled, shifted) < measure_gap(dense, dense_shifted) / 5
    assert np.ptp(dense) < min(np.ptp(brief), np.ptp(dense_shifted))  # more mistakes, more noise


@pytest.mark.parametrize(
    ("alter", "amounts"),
    [(ops.shift, (0, 4)), (ops.rotate, (45,)), (ops.zoom, (0.6,)), (ops.zoom, (1.4,))],
)
def test_augmentation_helps_with_what_it_shows(lesson, alter, amounts):
    baseline, pooled, augmented = lesson.measure_errors(
        lesson.rivals.values(), alter(lesson.validation_x, *amounts)
    )
    assert baseline > np.mean(lesson.cnn_errors) + SINGLE_SEED_GAP
    assert baseline > augmented + SINGLE_SEED_GAP
    if alter is not ops.shift:
        assert pooled > max(augmented, *lesson.heads["global, 10 epochs"]) + SINGLE_SEED_GAP


def test_augmentation_costs_nothing_visible_and_stops_at_what_it_shows(lesson):
    assert np.ptp(lesson.measure_errors([lesson.augmented, lesson.network])) < NOISE
    turned = ops.rotate(lesson.validation_x, 90)
    assert min(lesson.measure_errors(lesson.rivals.values(), turned)) > 75


def test_few_digits_are_memorised_and_more_data_helps_more_than_dropout(lesson):
    assert max(n.error(lesson.few_x, lesson.few_y) for n in lesson.overfitted) < 1
    none, cells, channels = lesson.dropouts.values()
    assert np.mean(none) > 2 * np.mean(lesson.cnn_errors)
    for dropped in cells, channels:
        assert -NOISE < np.mean(none) - np.mean(dropped) < 3 * NOISE


def test_neighbours_speak_for_dropped_cells(lesson):
    measure_signal, maps = lesson.measure_signal, lesson.first_maps
    assert measure_signal(maps, lesson.kept_cells) > 0.65
    assert measure_signal(lesson.shuffled_maps, lesson.kept_cells) < 0.6
    assert measure_signal(maps, lesson.kept_maps) == pytest.approx(0.5, abs=0.07)
