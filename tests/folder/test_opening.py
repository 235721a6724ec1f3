"""A `file:` URL opens what a folder provider would index, and nothing else."""

import os

import pytest

from sidecar.config.provider import Provider
from sidecar.documents.formats import MAX_TEXT_BYTES
from sidecar.protocol.errors import SidecarError
from sidecar.search.folder.opening import read_indexed_file


@pytest.fixture
def docs(tmp_path):
    names = ["a.md", "sub/café #1%.md", ".env.txt", ".git/a.md", "a.py", "drafts/a.md", "sub/built.md"]
    names += ["node_modules/a.md", "env/pyvenv.cfg", "env/lib/a.md", "../outside.md", "../docs2/a.md"]
    docs = tmp_path.resolve() / "docs"
    for name in names:
        (docs / name).parent.mkdir(parents=True, exist_ok=True)
        (docs / name).write_text("text")
    (docs / "sub/.gitignore").write_text("/built.md\n")
    (docs / "link.md").symlink_to("../outside.md")
    (docs / "up").symlink_to("..")
    os.mkfifo(docs / "pipe.md")
    with (docs / "big.txt").open("wb") as big:
        big.truncate(MAX_TEXT_BYTES + 1)
    return docs


def folder(path):
    return Provider(name="docs", kind="folder", path=path, exclude=("drafts/",))


def test_a_document_opens_by_either_path_of_a_linked_folder(docs):
    (link := docs.parent / "link").symlink_to(docs)
    providers = [Provider(name="web", kind="self_hosted"), folder(docs.parent / "docs2"), folder(link)]
    for root in (docs, link):
        url = (root / "sub/café #1%.md").as_uri() + "#part"
        assert read_indexed_file(url, providers) == (b"text", "café #1%.md")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../outside.md", "not inside"),
        ("%2e%2e%2Foutside.md", "not inside"),
        ("../docs2/a.md", "not inside"),
        ("../absent.md", "not inside"),
        ("link.md", "symbolic link"),
        ("up/outside.md", "symbolic link"),
        (".env.txt", "hidden"),
        (".absent.txt", "hidden"),
        (".git/a.md", "hidden"),
        ("a.py", "not that of a document"),
        ("drafts/a.md", "leaves it out"),
        ("sub/built.md", "leaves it out"),
        ("node_modules/a.md", "dependencies"),
        ("env/lib/a.md", "dependencies"),
        ("pipe.md", "not a regular file"),
        ("big.txt", "larger than 16 MiB"),
        ("absent.md", "no such file"),
        ("a%00.md", "no such file"),
        ("a.md/b.md", "cannot be listed"),
        ("", "the folder itself"),
    ],
)
def test_any_other_path_is_refused_with_its_cause(docs, path, cause):
    with pytest.raises(SidecarError, match=cause):
        read_indexed_file(f"{docs.as_uri()}/{path}", [folder(docs)])


@pytest.mark.parametrize("start", ["file://elsewhere.test", "https://", "file://[", ""])
def test_only_a_local_file_url_is_taken(docs, start):
    with pytest.raises(SidecarError, match="not the address of a local file"):
        read_indexed_file(f"{start}{docs}/a.md", [folder(docs)])
