"""The real course's site, built once a run by the commands that the docs print."""

import os
import shutil

import pytest
from filelock import FileLock

from tests.checkouts import SITE_COMMANDS, copy_checkout, run_python


@pytest.fixture(scope="session")
def shared_directory(tmp_path_factory):
    """A directory that all xdist workers of this run share."""
    directory = tmp_path_factory.getbasetemp()
    return directory.parent if "PYTEST_XDIST_WORKER" in os.environ else directory


def build_site_once(output_directory, arguments, tmp_path_factory, earlier_site=None):
    """Run `arguments` in a copy of the checkout, unless `output_directory` already exists.

    With `earlier_site`, the build replaces a copy of it, to which a user has added a CNAME file.
    """
    with FileLock(output_directory.with_suffix(".lock")):
        if not output_directory.exists():
            checkout = copy_checkout(tmp_path_factory.mktemp("site"))
            if earlier_site:
                shutil.copytree(earlier_site, checkout / "site")
                (checkout / "site" / "CNAME").write_text("mine", encoding="utf-8")
            run_python(arguments, checkout)
            (checkout / "site").rename(output_directory)
    return output_directory


@pytest.fixture(scope="session")
def site(shared_directory, tmp_path_factory):
    directory = shared_directory / "www" / "some" / "path"
    return build_site_once(directory, SITE_COMMANDS["site"], tmp_path_factory)


@pytest.fixture(scope="session")
def site_without_solutions(shared_directory, tmp_path_factory, site):
    directory, arguments = shared_directory / "rebuilt", SITE_COMMANDS["site_without_solutions"]
    return build_site_once(directory, arguments, tmp_path_factory, site)
