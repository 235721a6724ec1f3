import pytest

from tests.compatibility.homes import RELEASES


@pytest.fixture(params=sorted(RELEASES.glob("*/")), ids=lambda folder: folder.name)
def release(request):
    return request.param
