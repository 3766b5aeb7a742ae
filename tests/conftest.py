"""Fixtures for tests that need system packages."""

import shutil

import pytest

from controller.documents import BadInputError
from tests.system import lacking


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
