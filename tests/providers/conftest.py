import pytest

from tests.support.folder import Library


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)
