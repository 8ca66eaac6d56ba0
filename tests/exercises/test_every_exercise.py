"""What must hold for every exercise. A new one is tested as soon as it is declared."""

import json
from collections import Counter

import pytest

from course_utils import check
from course_utils.checking import serialization
from course_utils.checking.cases import get_cases
from course_utils.checking.feedback import Feedback
from course_utils.checking.runner import CallResult, run_answer
from course_utils.checking.scoring import evaluate_answer
from course_utils.exercises import iter_exercises
from tests.answers import list_answers
from tests.exercises.simulation import MAJOR_MISTAKE_IDS, evaluate_options

EXERCISES = list(iter_exercises())
ANSWERS = list_answers()
CORRECT_ANSWERS = [answer for answer in ANSWERS if answer.mistakes is None]
WRONG_ANSWERS = [answer for answer in ANSWERS if answer.mistakes is not None]

every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.name)
every_mistake = pytest.mark.parametrize(
    ("exercise", "mistake"),
    [pytest.param(e, m, id=f"{e.name}-{m.id}") for e in EXERCISES for m in e.mistakes],
)


def round_trip_json(data):
    return json.loads(json.dumps(data))


def test_exercise_names_are_unique():
    assert max(Counter(exercise.name for exercise in EXERCISES).values()) == 1


@every_exercise
def test_declaration_is_complete(exercise):
    assert len(exercise.hints) == 3
    assert all(exercise.hints) and exercise.why
    assert len({mistake.id for mistake in exercise.mistakes}) == len(exercise.mistakes)
    assert all(m.variants and m.finding and "?" in m.question for m in exercise.mistakes)
    assert set(exercise.calls) <= {other.name for other in EXERCISES}
    assert get_cases(exercise)[0].is_tiny


@every_exercise
def test_the_secret_cases_hold_new_basic_cases(exercise):
    secret = get_cases(exercise, seed=1)[len(get_cases(exercise)) :]
    assert any(case.kind is exercise.kinds[0] for case in secret)


@every_exercise
def test_a_stub_is_unanswered(exercise):
    def raise_not_implemented(*args):
        raise NotImplementedError

    assert check(exercise.name, raise_not_implemented).status == "unanswered"


@every_exercise
def test_a_constant_earns_nothing(exercise):
    cases = get_cases(exercise)
    assert (
        evaluate_answer(exercise, cases, [CallResult(cases[0].expected)] * len(cases)).fraction == 0
    )


def call_reference(name, reference, *args):
    """Return the result of `reference` for exercise `name`, with NCHW axes if it needs them."""
    if not reference.__name__.startswith("conv2d"):
        return reference(*args)
    if name == "conv_channels":
        return reference(args[0][None], args[1])[0]
    if name == "conv_layer":
        x, w, b, stride, padding = args
        return reference(x[None], w, stride, padding)[0] + b[:, None, None]
    result = reference(*(array[None, None] for array in args))
    if isinstance(result, tuple):  # (dx, dw)
        result = result[1 if name == "filter_gradient" else 0]
    return result[0, 0]


@every_exercise
def test_a_reference_function_is_no_answer(exercise):
    for reference in (exercise.model, *exercise.own_versions):
        result = check(
            exercise.name, lambda *args, f=reference: call_reference(exercise.name, f, *args)
        )
        assert (result.mistakes, result.evaluation.fraction) == (("borrows-answer",), 0)


@every_mistake
def test_each_variant_is_caught_and_never_misnamed(exercise, mistake):
    named_count = 0
    for options in mistake.variants:
        evaluation = evaluate_options(exercise, options)
        assert evaluation.status == "failed", options
        assert evaluation.mistakes in ((), (mistake,)), options
        assert evaluation.fraction < 1
        feedback = Feedback(evaluation)
        named_count += mistake.id in feedback.render_text() and mistake.id in feedback.render_html()
    assert named_count >= 0.9 * len(mistake.variants)


@every_mistake
def test_each_mistake_has_an_answer_written_as_a_student_would(exercise, mistake):
    assert any(a.exercise == exercise.name and mistake.id in a.mistakes for a in WRONG_ANSWERS)


@every_exercise
def test_correct_answers_come_in_several_styles(exercise):
    assert sum(answer.exercise == exercise.name for answer in CORRECT_ANSWERS) >= 3


@pytest.mark.parametrize("answer", CORRECT_ANSWERS, ids=str)
def test_correct_answer_passes_the_check_and_after_serialization(answer):
    result = check(answer.exercise, answer.function)
    assert result.passed, str(result)
    exercise = result.evaluation.exercise
    cases = get_cases(exercise, seed=7)
    calls = serialization.load_calls(serialization.dump_calls(case.args for case in cases))
    call_results = serialization.load_call_results(
        round_trip_json(
            serialization.dump_call_results(run_answer(exercise, answer.function, calls))
        )
    )
    assert evaluate_answer(exercise, cases, call_results).fraction == 1


@pytest.mark.parametrize("answer", WRONG_ANSWERS, ids=str)
def test_wrong_answer_is_diagnosed_and_loses_points(answer):
    result = check(answer.exercise, answer.function)
    assert result.status == "failed"
    assert set(result.mistakes) == answer.mistakes, str(result)
    assert result.evaluation.fraction < 1
    if answer.mistakes & MAJOR_MISTAKE_IDS:
        assert result.evaluation.fraction <= 0.8
