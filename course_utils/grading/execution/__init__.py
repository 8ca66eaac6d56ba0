"""Grade notebooks: nbval replays them in confined kernels, and the results are scored outside."""

from course_utils.grading.execution.options import Isolation, OtherUser, Sandbox, SandboxName, Task
from course_utils.grading.sandbox.limits import ResourceLimits
lazy from course_utils.grading.execution.batch import grade_notebooks  # which kernels never need

__all__ = [
    "Isolation",
    "OtherUser",
    "ResourceLimits",
    "Sandbox",
    "SandboxName",
    "Task",
    "grade_notebooks",
]
