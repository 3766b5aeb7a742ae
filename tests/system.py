import os

import pytest


def lacking(what):
    """Skip the test, except in CI, where everything must run."""
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(f"needs {what}: install the packages in .ci/system-packages")
