"""`course grade` on 3,000, on the other lessons and in WebAssembly, beside its own smaller runs."""

from benchmarks.classes import time_grading
from benchmarks.timing import format_cost_row
from benchmarks.varied_answers import build_varied_answer
from course_utils.exercises import iter_lessons
from course_utils.grading.sandbox.wasm.image import prepare_image


def measure_section(scratch_directory):
    base_time, base_memory = time_grading(scratch_directory, "03", 300)
    time, memory = time_grading(scratch_directory, "03", 3000)
    label, base = "lesson 03, class of 3,000", "class of 300"
    yield format_cost_row(f"{label}: a submission", time, base, base_time, 1.2)
    yield format_cost_row(
        f"{label}: peak memory", memory, base, base_memory, 1.5, _format_megabytes
    )
    yield from _measure_lessons(scratch_directory)
    yield from _measure_webassembly(scratch_directory)


def _measure_lessons(scratch_directory):
    """Varied mistakes cost more than common ones, so every lesson gets the same mixture."""
    times = {
        lesson.number: time_grading(
            scratch_directory, lesson.number, 100, build_cell=build_varied_answer
        )[0]
        for lesson in iter_lessons()
    }
    base_time = times["03"]
    label = "class of 100 with varied mistakes"
    for number, time in times.items():
        yield format_cost_row(f"lesson {number}, {label}", time, "lesson 03", base_time, 1.2)


def _measure_webassembly(scratch_directory):
    prepare_image()  # once a machine, so it is not timed
    base_time, base_memory = time_grading(scratch_directory, "03", 30, "wasm")
    time, memory = time_grading(scratch_directory, "03", 150, "wasm")
    label = "--sandbox wasm, lesson 03, class of 150"
    yield format_cost_row(f"{label}: a submission", time, "class of 30", base_time, 1.2)
    yield format_cost_row(
        f"{label}: peak memory", memory, "class of 30", base_memory, 1.5, _format_megabytes
    )


def _format_megabytes(size):
    return f"{size / 1e6:.0f} MB"
