"""Find the other exercises that an answer calls, and replace them with reference versions."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any

from course_utils.checking.reachability import Namespace, find_student_functions, iter_globals
from course_utils.exercises import Exercise, find_exercise


def find_dependencies(exercise: Exercise, answer: object) -> dict[str, Namespace]:
    """Map each name in `exercise.calls` that `answer` uses to the namespace that holds it."""
    namespaces = {
        name: namespace
        for function in find_student_functions(answer, skipped_names=exercise.calls)
        for namespace, name in iter_globals(function)
        if name in exercise.calls
    }
    return {name: namespaces[name] for name in exercise.calls if name in namespaces}


@contextmanager
def patch_name(namespace: Namespace, name: str, value: object) -> Iterator[None]:
    """Bind `name` to `value` in `namespace` within the context."""
    original = {name: namespace[name]} if name in namespace else {}
    namespace[name] = value
    try:
        yield
    finally:
        if original:
            namespace.update(original)
        else:
            namespace.pop(name, None)


@contextmanager
def use_reference_dependencies(exercise: Exercise, answer: object) -> Iterator[None]:
    """Within the context, `answer` calls the reference version of each of its dependencies."""
    with ExitStack() as patches:
        for name, namespace in find_dependencies(exercise, answer).items():
            reference = wrap_reference(find_exercise(name), namespace.get(name))
            patches.enter_context(patch_name(namespace, name, reference))
        yield


def wrap_reference(dependency: Exercise, student_version: object) -> Callable[..., Any]:
    """Return the model of `dependency`, taking the keywords that `student_version` takes."""
    signature = inspect.signature(
        student_version if isinstance(student_version, FunctionType) else dependency.model
    )

    def call_reference(*args: Any, **keywords: Any) -> Any:
        return dependency.model(*(signature.bind(*args, **keywords).args if keywords else args))

    return call_reference
