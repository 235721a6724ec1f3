"""What the command line says about a folder."""

from io import StringIO

from rich.console import Console

from sidecar.cli import providers
from sidecar.protocol.providers import ProbeParams, ProbeResult
from sidecar.protocol.search import Indexing


def test_adding_a_folder_keeps_its_patterns_and_tells_what_was_skipped(home):
    (home.path / "docs").mkdir()
    for name in ("a.md", "old.md", "b.docx"):
        (home.path / "docs" / name).write_text(f"word{len(name)}")
    added = home.cli("providers", "add", "docs", "--path", "docs", "--exclude", "old.*")
    assert (added.returncode, "Skipped b.docx" in added.stderr) == (0, True)
    assert 'exclude = ["old.*"]' in home.config.read_text()

    found = home.cli("search", "word6")
    assert "No match in the files that could be read, but 1 had to be skipped." in found.stdout
    assert "Skipped b.docx" in found.stderr


async def test_a_test_shows_progress_until_the_index_is_whole_or_its_time_is_over(monkeypatch):
    class SlowFolder:
        done = 0

        async def call(self, method, params):
            self.done += 1000
            indexing = Indexing(done=self.done, total=2700) if self.done < 2700 else None
            return ProbeResult(ok=True, ms=1, indexing=indexing)

    monkeypatch.setattr(providers, "err", Console(file=(printed := StringIO()), width=200))
    assert (await providers.probe_with_progress(SlowFolder(), ProbeParams())).indexing is None
    assert printed.getvalue().splitlines() == [
        f"The folder is still being indexed: {done},000 of 2,700 files so far." for done in (1, 2)
    ]
    assert (
        await providers.probe_with_progress(SlowFolder(), ProbeParams(), seconds=-1)
    ).indexing.done == 1000
