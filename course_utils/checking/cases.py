"""The test cases of an exercise: arguments and expected values."""

import zlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from course_utils.checking.values import Value, is_close, normalize_value
from course_utils.exercises import Args, Exercise, Kind


@dataclass(frozen=True, eq=False)
class Case:
    exercise: Exercise
    kind: Kind
    args: Args

    @cached_property
    def expected(self) -> Value:
        return normalize_value(self.exercise.model(*self.args))

    @cached_property
    def arrays(self) -> list[np.ndarray]:
        return [arg for arg in self.args if isinstance(arg, np.ndarray)]

    @cached_property
    def scale(self) -> float:
        """The magnitude of the data, which rounding errors are relative to when terms cancel."""
        return min((float(np.abs(array).max(initial=0)) for array in self.arrays), default=0.0)

    @cached_property
    def is_small(self) -> bool:
        return all(max(array.shape, default=1) <= 3 for array in self.arrays)

    @cached_property
    def is_tiny(self) -> bool:
        """Whether a student can redo it by hand: at most 3x3, in one-digit integers?"""
        numbers = [np.asarray(arg) for arg in self.args if isinstance(arg, np.ndarray | int)]
        return self.is_small and all(((abs(n) <= 9) & (n == np.trunc(n))).all() for n in numbers)

    def is_close(self, actual: Value, expected: Value) -> bool:
        """Compare `actual` with `expected` at this case's tolerance."""
        return is_close(actual, expected, self.exercise.tolerance, self.scale)


def get_cases(exercise: Exercise, seed: int | None = None) -> tuple[Case, ...]:
    """Return the public cases of `exercise`, followed by more of each kind if `seed` is given."""
    return _get_public_cases(exercise) if seed is None else _get_seeded_cases(exercise, seed)


@cache  # cases compare by identity, so the public ones must never be built twice
def _get_public_cases(exercise: Exercise) -> tuple[Case, ...]:
    return _build_cases(exercise, [0])


@lru_cache(maxsize=128)
def _get_seeded_cases(exercise: Exercise, seed: int) -> tuple[Case, ...]:
    public_cases = _get_public_cases(exercise)
    fingerprints = {_compute_fingerprint(case) for case in public_cases}
    return public_cases + tuple(
        c for c in _build_cases(exercise, [1, seed]) if _compute_fingerprint(c) not in fingerprints
    )


def _build_cases(exercise: Exercise, seed: list[int]) -> tuple[Case, ...]:
    cases = []
    for kind in exercise.kinds:
        rng = np.random.default_rng([zlib.crc32(f"{exercise.name} {kind.label}".encode()), *seed])
        cases += [Case(exercise, kind, tuple(args)) for args in kind.build(rng)]
    for case in cases:
        for array in case.arrays:
            array.flags.writeable = False
    return tuple(cases)


def _compute_fingerprint(case: Case) -> tuple[object, ...]:
    return case.kind, *(
        (arg.shape, arg.tobytes()) if isinstance(arg, np.ndarray) else arg for arg in case.args
    )
