"""The index follows the folder, stays inside it, and survives what can happen to a cache."""

import multiprocessing
import os
import shutil
import sqlite3
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import pytest

from sidecar.protocol.errors import SidecarError
from sidecar.search.folder import files


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that have been read. `reads.then` runs before each read."""

    class Reads(list):
        def then(self):
            pass

    names, read = Reads(), files.read

    def watched(folder, file):
        names.append(file.path)
        names.then()
        return read(folder, file)

    monkeypatch.setattr(files, "read", watched)
    return names


def reason_of(search, *args, **options):
    with pytest.raises(SidecarError) as failure:
        search(*args, **options)
    return failure.value.reason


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


def test_an_unchanged_file_is_not_read_again(library, reads):
    library.write("old.md", "needle")
    library.write("empty.md", "")
    library.search("needle")
    reads.clear()
    library.write("deep/new.md", "needle")
    assert sorted(library.find("needle")) == ["deep/new.md", "old.md"]
    assert reads == ["deep/new.md"]


def test_hidden_linked_special_and_oversized_files_are_skipped(library, tmp_path):
    (tmp_path / "outside.md").write_text("needle")
    (library.folder / "link.md").symlink_to(tmp_path / "outside.md")
    (library.folder / "up").symlink_to(tmp_path)
    (library.folder / "loop.md").symlink_to("loop.md")
    os.mkfifo(library.folder / "pipe.md")
    library.write("big.txt", "needle".ljust(files.MAX_FILE_BYTES + 1))
    library.write("noise.txt", bytes(range(256)) * 20)
    for name in (".git/a.md", ".a.md", "a.py", "md", "folder.md/a.md"):
        library.write(name, "needle")
    assert library.find("needle") == ["folder.md/a.md"]


@pytest.mark.parametrize("replace", [os.mkfifo, lambda path: path.symlink_to("../outside.md")])
def test_a_file_replaced_by_a_pipe_or_a_link_just_before_it_is_read_gives_nothing(library, reads, replace):
    (library.folder.parent / "outside.md").write_text("needle")
    library.write("other.md", "hay")
    library.search("hay")
    path = library.write("a.md", "hay")
    reads.then = lambda: (path.unlink(), replace(path))
    assert library.find("needle") == []


def test_a_missing_folder_or_a_file_in_its_place_is_an_error(library):
    library.write("a.md", "needle")
    library.search("needle")
    shutil.rmtree(library.folder)
    assert reason_of(library.search, "needle") == "invalid_config"
    library.folder.write_text("needle")
    assert reason_of(library.search, "needle") == "invalid_config"


def test_unreadable_files_are_an_error_only_if_nothing_else_can_be_searched(library, reads):
    def refuse_secrets():
        if reads[-1] == "secret.md":
            raise PermissionError(13, "Permission denied")

    reads.then = refuse_secrets  # File modes would not stop root.
    library.write("secret.md", "needle")
    assert reason_of(library.search, "needle") == "invalid_config"
    library.write("open.md", "needle")
    assert library.find("needle") == ["open.md"]


def test_an_index_that_cannot_be_written_is_a_storage_error(library):
    library.index_dir.write_text("in the way")
    assert reason_of(library.search, "needle") == "storage"


def mark_as_another_version(path):
    with closing(sqlite3.connect(path)) as index:
        index.executescript("DELETE FROM words; PRAGMA user_version = 999;")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")),
        lambda path: shutil.rmtree(path.parent),
        mark_as_another_version,
    ],
    ids=["overwritten", "cut short", "scrambled", "deleted", "another version"],
)
def test_a_spoilt_index_is_rebuilt(library, spoil):
    library.write("a.md", "needle")
    library.search("needle")
    spoil(*library.index_dir.glob("*.db"))
    assert library.find("needle") == ["a.md"]
    assert library.index_dir.stat().st_mode & 0o777 == 0o700


def test_a_cancelled_index_goes_on_where_it_stopped(library, reads):
    for n in range(10):
        library.write(f"{n}.md", "needle")
    cancelled = threading.Event()
    reads.then = lambda: len(reads) == 4 and cancelled.set()
    assert reason_of(library.search, "needle", cancelled=cancelled) == "cancelled"
    assert len(reads) == 4
    assert len(library.search("needle", count=20)) == len(reads) == 10


def test_a_search_that_waits_for_another_can_be_cancelled(library, reads):
    library.write("a.md", "needle")
    reading, may_go_on, cancelled = threading.Event(), threading.Event(), threading.Event()
    reads.then = lambda: (reading.set(), may_go_on.wait(20))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(library.find, "needle")
        assert reading.wait(20)
        second = pool.submit(library.search, "needle", cancelled=cancelled)
        cancelled.set()
        assert second.exception(10).reason == "cancelled"
        may_go_on.set()
        assert first.result() == ["a.md"]


def test_threads_and_processes_share_one_index(library):
    for n in range(100):
        library.write(f"{n}.md", f"word{n}")
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, spawn) as processes, ThreadPoolExecutor(4) as threads:
        list(processes.map(abs, range(2)))  # Started beforehand, so that they really compete.
        found = [(processes, threads)[n % 2].submit(library.find, f"word{n}") for n in range(12)]
    assert [each.result() for each in found] == [[f"{n}.md"] for n in range(12)]
    with closing(sqlite3.connect(*library.index_dir.glob("*.db"))) as index:
        assert index.execute("SELECT count(*) FROM passages").fetchone() == (100,)
