import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """No test, and no kernel or command that it starts, touches the user's cache of results."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STICKINESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def need():
    """`need(found, what)` skips a test that lacks a program or a file. In CI it fails the test."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check
