"""Whether these are the long versions of the tests, which test/faults/run asks for."""

import os

import pytest

IS_LONG = os.environ.get("VS_LONG") == "1"
long_only = pytest.mark.skipif(not IS_LONG, reason="takes long: test/faults/run has it")
