import pytest

from tests.support.fake_model import FakeModel

ALLOW_ALL = """[defaults]
sandbox = false
[policy]
rules = [{ action = "web.search", decision = "allow" }, { action = "net.fetch", decision = "allow" }]
"""


@pytest.fixture
def model(run, home, searx):
    """A scripted model, with an engine and every site allowed without asking."""
    fake = run(FakeModel())
    home.add(ALLOW_ALL, fake.toml(context=4096))
    return fake
