"""A rule that one exercise breaks is not charged to another that calls it."""

from tests.grading.in_process import grade_in_process

LOOPING_FORWARD = """import numpy as np
def max_pool_batch(x, k, s):
    out = np.zeros((*x.shape[:2], (x.shape[2] - k) // s + 1, (x.shape[3] - k) // s + 1))
    for i, j in np.ndindex(out.shape[2:]):
        out[:, :, i, j] = x[:, :, i * s : i * s + k, j * s : j * s + k].max(axis=(2, 3))
    return out"""
BACKWARD = """def max_pool_batch_backward(x, grad, k, s):
    best, dx, waiting = max_pool_batch(x, k, s), np.zeros_like(x), np.ones(grad.shape, bool)
    for i, j in np.ndindex(k, k):
        cells = np.s_[:, :, i : i + grad.shape[2] * s : s, j : j + grad.shape[3] * s : s]
        wins = (x[cells] == best) & waiting
        dx[cells] += grad * wins
        waiting &= ~wins
    return dx"""


def test_the_loops_of_a_dependency_cost_only_its_own_points():
    results = grade_in_process([LOOPING_FORWARD, BACKWARD], "06")
    assert results["max_pool_batch"].mistakes == ("loops-in-python",)
    backward = results["max_pool_batch_backward"]
    assert (backward.status, backward.fraction) == ("passed", 1)
