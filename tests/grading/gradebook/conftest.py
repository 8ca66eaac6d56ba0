import pytest

from tests.grading.gradebook.instructor import Instructor
from tests.grading.gradebook.samples import remove_kernels


@pytest.fixture
def instructor(tmp_path, monkeypatch):
    """Runs `course grade` with no kernels, for tests of everything around them."""
    remove_kernels(monkeypatch)
    return Instructor(tmp_path)


@pytest.fixture
def real_instructor(tmp_path):
    return Instructor(tmp_path)
