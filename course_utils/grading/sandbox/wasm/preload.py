"""Do once, in Pyodide, what every sandbox process needs before its first request.

`snapshot.mjs` saves the result, so nothing here may depend on a submission or the seed.
"""

import gc
from importlib import import_module

from course_utils.grading.replay.guest import start_guest

handle_message = start_guest(import_module("course_host"))

# Not at the top: no module may bind a clock before `start_guest` has replaced it.
get_cases = import_module("course_utils.checking.cases").get_cases
for exercise in import_module("course_utils.exercises").iter_exercises():
    get_cases(exercise)  # the arguments of the public cases, on which a failure is traced

gc.collect()
gc.freeze()
