import os

import pytest


@pytest.fixture(scope="session")
def need():
    """`need(found, what)` skips a test that lacks a program or a file. In CI it fails the test."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check
