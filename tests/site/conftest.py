"""The real course's site, served under a sub-path."""

from threading import Thread

import pytest

from course_utils.publishing.site.server import create_server


@pytest.fixture(scope="session")
def site_url(site):
    with create_server(site.parents[1], 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/some/path/"
        server.shutdown()
