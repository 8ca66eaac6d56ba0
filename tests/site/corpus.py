"""Check the answers in tests/answers. This module is copied into the browser."""

import json
from unittest.mock import patch

from course_utils import check
from course_utils.checking.locating import locator
from tests.answers import list_answers


def list_portable_answers():
    """Return the answers that need no SciPy, which the browser lacks."""
    return [answer for answer in list_answers() if "scipy" not in str(answer)]


# The repair search changes no verdict, and takes longer than all the rest. Tracing still runs.
@patch.multiple(locator, MAX_CANDIDATE_COUNT=0, MAX_NAMED_CANDIDATE_COUNT=0)
def print_verdicts(exercise_name):
    verdicts = []
    for answer in list_portable_answers():
        if answer.exercise == exercise_name:
            result = check(answer.exercise, answer.function)
            result.render_page_html()  # with its pictures
            verdicts.append([str(answer), result.status, sorted(result.mistakes)])
    print(json.dumps(verdicts))
