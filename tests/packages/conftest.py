import pytest

from tests.support.projects import kitchen


@pytest.fixture
def project(tmp_path):
    return kitchen(tmp_path.resolve() / "kitchen")


@pytest.fixture
async def client(daemon, project):
    return await daemon.connect(root=project.path)


@pytest.fixture
def look_up(client):
    """The results of a `docs/search`, each with its whole `text`."""

    async def look_up(query, wire=client, **params):
        results = (await wire.call("docs/search", query=query, **params))["results"]
        return [each | {"text": "\n".join(part["text"] for part in each["passages"])} for each in results]

    return look_up
