"""Grade trusted test code without a kernel, which is faster."""

import asyncio
import json
import tempfile
from contextlib import chdir
from pathlib import Path

from course_utils.checking.cases import get_cases
from course_utils.checking.serialization import dump_calls
from course_utils.grading.execution import ResourceLimits, Task
from course_utils.grading.execution.grader import grade_notebook
from course_utils.grading.replay import protocol
from course_utils.grading.replay.handler import handle_request
from tests.grading.notebooks import build_notebook

LIMITS = ResourceLimits(cpu_seconds=1)


class InProcessRunner:
    is_webassembly = False

    def __init__(self, calls_directory):
        self._calls_directory = calls_directory

    def write_calls(self, exercise, seed):
        path = self._calls_directory / f"{exercise.name}.json"
        if not path.exists():
            path.write_bytes(dump_calls(c.args for c in get_cases(exercise, seed)))
        return str(path)

    def run_request(self, request):
        response = asyncio.run(handle_request(request, lambda statement_index: None))
        data = json.loads(json.dumps(protocol.dump_response(response)))
        return protocol.load_response(data, request)

    def close(self):
        pass


def grade_in_process(cells, lesson="03"):
    """cells -> {exercise: ExerciseResult}"""
    task = Task("", lesson, build_notebook(cells))
    with tempfile.TemporaryDirectory() as name:
        scratch_directory = Path(name, "scratch")
        scratch_directory.mkdir()
        for filename, data in task.notebook.sibling_files.items():
            (scratch_directory / filename).write_bytes(data)
        with chdir(scratch_directory):
            results = grade_notebook(task, InProcessRunner(Path(name)), None, LIMITS, True)
    return {result.exercise: result for result in results}
