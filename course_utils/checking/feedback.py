"""Turn an Evaluation into feedback for the student."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from course_utils.checking import formatting
from course_utils.checking.blocks import (
    Block,
    CollapsedList,
    Paragraph,
    Verbatim,
    render_html,
    render_text,
)
from course_utils.checking.failing_case import build_failure_blocks
from course_utils.checking.locating.findings import Findings
from course_utils.checking.locating.listings import Stepper
from course_utils.checking.locating.wording import build_line_blocks, build_working_blocks
from course_utils.checking.medium import Medium
from course_utils.checking.runner import ErrorKind
from course_utils.checking.scoring import Evaluation, Failure, Status

COLOURS: dict[Status, str] = {"passed": "#009e73", "failed": "#e69f00", "unanswered": "#888888"}
_NO_FINDINGS = Findings()


@dataclass(frozen=True)
class Feedback:
    """The feedback on `evaluation`, as blocks, plain text or HTML."""

    evaluation: Evaluation
    medium: Medium = Medium.REPORT
    alias: str | None = None  # the function's own name, if that is not the exercise's
    findings: Findings = _NO_FINDINGS

    def render_text(self) -> str:
        return render_text(self._blocks)

    def render_html(self) -> str:
        return render_html(self._blocks, COLOURS[self.evaluation.status])

    @cached_property
    def _blocks(self) -> list[Block]:
        return self.build_blocks()

    def build_blocks(self, is_illustrated: bool = False) -> list[Block]:
        """Return the feedback; `is_illustrated` adds the exercise's picture, if it has one."""
        evaluation, name = self.evaluation, self.evaluation.exercise.name
        failure = evaluation.failure
        if failure is None:
            return self._build_pass_blocks()
        if evaluation.status == "unanswered":
            text = "It still reaches `raise NotImplementedError`."
            if self.medium is Medium.NOTEBOOK:
                text += " Put your code in place of that line, run its cell, then run this one."
            elif self.medium is Medium.SITE:
                text += " Put your code in place of that line, then press Check."
            return [Paragraph(text, f"{name}: not answered yet.")]
        lead = f"{name}: not yet."
        error_info = failure.call_result.error_info
        if error_info and error_info.kind is ErrorKind.NOT_CALLABLE:
            text = f"`{name}` should be a function, but it is of type `{error_info.message}`."
            advice = (
                "Give the function itself, with no brackets after it. Has the name been reused?"
            )
            return [Paragraph(f"{text} {advice}", lead)]

        line_blocks = build_line_blocks(evaluation, self.findings, self.medium)
        named_ids = [mistake.id for mistake in evaluation.mistakes]
        blocks = build_failure_blocks(failure, lead, not line_blocks, named_ids)
        blocks += [
            Paragraph(f"{mistake.finding} {mistake.question}", f"Mistake: {mistake.id}.")
            for mistake in evaluation.mistakes
        ]
        if len(evaluation.mistakes) > 1:
            blocks.append(Paragraph("One input may not show them all. Mend one, and check again."))
        blocks += line_blocks
        has_repair = any(quote.is_repairable for quote in self.findings.quotes)
        is_explained = has_repair or bool(evaluation.mistakes)
        blocks += build_working_blocks(failure, self.findings, is_folded=is_explained)
        if not evaluation.mistakes:
            blocks += self._build_kind_summary()
        if is_illustrated:
            blocks += _build_illustration(failure)
        if self.findings.steps:
            blocks.append(Stepper(self.findings.steps, self.findings.step_count))
        if failure.call_result.printed.strip():
            blocks.append(Verbatim("On this input you printed:", failure.call_result.printed))
        function = self.alias or name
        call = formatting.format_call(failure.case, function)
        if self.medium is not Medium.REPORT:
            call = call or f'{function}(*check("{name}", {function}).args)'
        if call:
            blocks.append(Verbatim("To repeat this call:", call))
        if self.medium is Medium.NOTEBOOK:
            blocks.append(Paragraph(f'Stuck? Run `hint("{name}")`.'))
        return blocks

    def _build_pass_blocks(self) -> list[Block]:
        exercise = self.evaluation.exercise
        text = f"Right on all {len(self.evaluation.cases)} cases."
        blocks: list[Block] = [Paragraph(text, f"{exercise.name}: passed.")]
        if exercise.why and self.medium is not Medium.REPORT:
            blocks.append(Paragraph(exercise.why, "Why it works."))
        return [
            *blocks,
            CollapsedList("What they covered", [kind.label for kind in exercise.kinds]),
        ]

    def _build_kind_summary(self) -> list[Block]:
        kinds, failed_kinds = self.evaluation.exercise.kinds, self.evaluation.failed_kinds
        passing = [kind.label for kind in kinds if kind not in failed_kinds]
        failed = [kind for kind in kinds if kind in failed_kinds]
        if not passing:
            return []
        failing = [kind.label for kind in failed if not kind.mixed] or [failed[0].label]
        if len(failing) > len(passing):
            return [Paragraph(f"So far it is right only on {_join_labels(passing)}.")]
        return [
            Paragraph(
                f"It is right until it meets {_join_labels(failing)}. What is different there?"
            ),
            CollapsedList("What it passes", passing),
        ]


def _join_labels(labels: Sequence[str]) -> str:
    return formatting.join_items(labels, "; ")


@dataclass(frozen=True)
class _Illustration:
    markup: str

    def render_text(self) -> str:
        return ""

    def render_html(self) -> str:
        return self.markup


def _build_illustration(failure: Failure) -> list[Block]:
    case, actual = failure.case, failure.call_result.value
    picture = case.exercise.picture
    if (
        picture is None
        or failure.is_value_correct
        or not all(map(formatting.can_display, case.arrays))
    ):
        return []
    if not isinstance(actual, np.ndarray) or actual.shape != getattr(case.expected, "shape", None):
        return []
    return [_Illustration(picture(actual, case.expected, *case.args).html)]
