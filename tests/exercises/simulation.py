"""Evaluate a model's options as if they were a student's answer."""

import numpy as np

from course_utils.checking.cases import get_cases
from course_utils.checking.runner import CallResult, ErrorInfo
from course_utils.checking.scoring import evaluate_answer
from course_utils.checking.simulation import Simulation, simulate_call

# The six common mistakes, a fixed winner, a wrong tie rule and an ignored stride.
# Each costs at least a fifth.
MAJOR_MISTAKE_IDS = {
    "max-starts-at-zero",
    "default-stride-one",
    "wrong-divisor",
    "overwrites-overlap",
    "gradient-to-whole-window",
    "routes-by-gradient",
    "routes-to-fixed-cell",
    "tie-last-wins",
    "tie-column-order",
    "tie-all-win",
    "tie-shared",
    "tie-row-and-column-apart",
    "ignores-stride",
}


def evaluate_options(exercise, options, seed=None):
    """Return the evaluation of the model with `options`; unspecified behaviour raises."""
    cases, simulation = get_cases(exercise, seed), Simulation.from_options(options)
    error = CallResult(error_info=ErrorInfo("ValueError"))
    with np.errstate(all="ignore"):
        call_results = [simulate_call(case, simulation) or error for case in cases]
    return evaluate_answer(exercise, cases, call_results)
