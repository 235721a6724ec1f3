"""The index follows the folder, stays inside it, and survives what can happen to a cache."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from sidecar.documents.formats import MAX_TEXT_BYTES
from sidecar.protocol.errors import SidecarError
from sidecar.search.folder import tree
from tests.support.wire import RpcError


def failure_of(library):
    with pytest.raises(RpcError) as failure:
        library.search("needle")
    return failure.value


def test_the_index_follows_new_edited_moved_and_deleted_files(library):
    path = library.write("a.md", "apple")
    assert library.find("apple") == ["a.md"]

    before = path.stat()
    library.write("a.md", "lemon")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (library.find("apple"), library.find("lemon")) == ([], ["a.md"])

    path = path.rename(library.folder / "b.md")
    assert library.find("lemon") == ["b.md"]

    library.write("other.md", "pear")
    path.unlink()
    assert library.find("lemon") == []


def test_an_unchanged_file_is_not_read_again(library):
    library.write("old.md", "needle")
    library.search("needle")
    with closing(sqlite3.connect(library.index)) as index, index:
        index.execute("UPDATE passages SET title = 'Kept'")
    library.write("deep/new.md", "needle")
    assert sorted(hit["title"] for hit in library.search("needle")) == ["Kept", "new.md"]


def test_what_is_no_document_is_passed_over_in_silence(library):
    for name in (".git/a.md", ".a.md", "a.py", "md", "folder.md/a.md"):
        library.write(name, "needle")
    library.write("empty.md", "")
    (library.folder / "twin.md").symlink_to("folder.md/a.md")
    (library.folder / "loop.md").symlink_to("loop.md")
    library.write("~$memo.docx", "needle")
    os.mkfifo(library.folder / "pipe.md")
    assert library.find("needle") == ["folder.md/a.md"]
    assert "skipped" not in library.ask("needle")["outcomes"][0]


def test_what_cannot_be_searched_is_told_with_its_cause(library, tmp_path):
    (tmp_path / "outside.md").write_text("needle")
    (library.folder / "link.md").symlink_to(tmp_path / "outside.md")
    (library.folder / "up").symlink_to(tmp_path)
    os.truncate(library.write("big.txt", "needle"), MAX_TEXT_BYTES + 1)
    library.write("noise.txt", b"\0\1" * 500)
    library.write("broken.pdf", "%PDF-1.7 needle")
    for n in range(5):
        library.write(f"{n}.odt", "needle")
    library.write("notes.md.gz", "needle")
    library.write(".private/plan.md", "needle")
    (library.folder / "plan.md").symlink_to(".private/plan.md")
    assert failure_of(library).reason == "invalid_config"

    library.write("a.md", "hay")
    (outcome,) = library.ask("needle")["outcomes"]
    causes = {" ".join(files["examples"]): files["cause"] for files in outcome["skipped"]}
    assert causes.keys() == {
        "link.md up",
        "big.txt",
        "noise.txt",
        "broken.pdf",
        "0.odt 1.odt 2.odt",
        "notes.md.gz",
        "plan.md",
    }
    assert "Skipped big.txt: It is larger than 16 MiB." in outcome["message"]
    assert "2.odt and 2 more: Its format cannot be read." in outcome["message"]


def test_ignored_excluded_and_generated_files_are_left_out(library):
    kept = ["a.md", "build/keep.md", "sub/top.md", "vendor/acme.md", "manual/page.html", "drafts.md"]
    left_out = ["top.md", "build/a.md", "sub/own.md", "drafts/a.md", "sub/node_modules/x/README.md"]
    left_out += ["env/a.md", "go/vendor/a.md", "manual/_sources/gone.rst.txt", "manual/genindex.html"]
    for name in [*kept, *left_out, "env/pyvenv.cfg", "go/vendor/modules.txt", "manual/searchindex.js"]:
        library.write(name, "needle")
    library.write(".gitignore", "/top.md\r\n!\r\nbuild/*\r\n!keep.md\r\n".encode("utf-8-sig"))
    library.write("sub/.gitignore", "own.md")
    assert sorted(
        url.partition("#")[0] for url in library.find("needle", exclude=["drafts/"], count=20)
    ) == sorted(kept)


def test_exclude_can_bring_back_what_would_be_left_out(library):
    for name in ("node_modules/a.md", "site/a.md"):
        library.write(name, "needle")
    library.write(".gitignore", "site/\nnode_modules/")
    assert library.find("needle", exclude=["!node_modules/", "!site/"]) == ["node_modules/a.md", "site/a.md"]


def test_a_link_that_takes_the_place_of_a_file_after_the_walk_is_not_followed(tmp_path):
    (tmp_path / "outside.md").write_text("needle")
    (tmp_path / "a.md").symlink_to("outside.md")
    with pytest.raises(SidecarError, match="cannot be opened"):
        tree.read(tmp_path, "a.md")


def test_a_missing_folder_or_a_file_in_its_place_is_an_error(library):
    library.write("a.md", "needle")
    library.search("needle")
    shutil.rmtree(library.folder)
    assert failure_of(library).reason == "invalid_config"
    library.folder.write_text("needle")
    assert failure_of(library).reason == "invalid_config"


def run_sql(script):
    def spoil(path):
        with closing(sqlite3.connect(path)) as index:
            index.executescript(script)

    return spoil


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")),
        lambda path: shutil.rmtree(path.parent),
        run_sql("DROP TABLE words"),
        run_sql("DELETE FROM words; PRAGMA journal_mode = DELETE; PRAGMA user_version = 1"),
        run_sql("DELETE FROM words; PRAGMA user_version = 999"),
    ],
    ids=["overwritten", "cut short", "scrambled", "deleted", "no words", "older version", "newer version"],
)
def test_a_spoilt_index_is_rebuilt(library, spoil):
    library.write("a.md", "needle")
    library.search("needle")
    spoil(library.index)
    assert library.find("needle") == ["a.md"]
    assert library.index.exists()
    assert library.index.parent.stat().st_mode & 0o777 == 0o700
