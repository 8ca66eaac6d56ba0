"""Run an answer, score it, diagnose its mistakes and build the feedback."""

__lazy_modules__ = ["course_utils.checking.api"]  # the grader's main process never needs it

from course_utils.checking.api import Result, assert_complete, check, hint, ready

__all__ = ["Result", "assert_complete", "check", "hint", "ready"]
