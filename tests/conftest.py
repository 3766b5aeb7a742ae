import shutil
import signal

import pytest

from controller.documents import BadInputError
from tests.system import lacking


def pytest_configure():
    """A shell's background job ignores SIGINT, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The longest file starts first, so that no worker is left with it at the end."""
    items.sort(key=lambda item: item.path.name != "test_whole_loop.py")


@pytest.fixture(scope="session")
def opengl():
    from trike import stand_in

    try:
        stand_in.builder("twin", None)
    except BadInputError as error:
        lacking(f"MuJoCo and OpenGL ({error})")


@pytest.fixture(scope="session")
def poppler():
    if not shutil.which("pdftoppm"):
        lacking("poppler-utils")
