"""Skip a test whose model lacks a resource, with the command that installs it as the reason."""

import os

import pytest

from scant import ScantError
from scant.models.registry import create


def need(name, **settings):
    """With SCANT_REQUIRE_RESOURCES set, as in CI, the test fails instead."""
    try:
        create(name, settings).require_resources()
    except ScantError as error:
        if os.environ.get("SCANT_REQUIRE_RESOURCES") or "; run `" not in str(error):
            raise
        pytest.skip(str(error))
