"""The code action that looks a name up in the installed packages."""

from tests.support.lsp import EVERYTHING, diagnostic, span
from tests.support.projects import kitchen, write

SOURCE = "from kettle import (\n    Kettle as Pot,\n)\nmine = Pot()\nmine.pour(2)\n"


async def test_a_name_that_may_be_a_packages_is_looked_up(start_editor, tmp_path):
    project = kitchen(tmp_path.resolve())
    write(project.path, {"tea.py": SOURCE})
    editor, uri = (
        await start_editor(EVERYTHING, rootUri=project.path.as_uri()),
        (project.path / "tea.py").as_uri(),
    )
    editor.open(SOURCE, uri=uri)
    assert await editor.titles(span(3, 1, 3, 1), uri=uri) == []
    assert await editor.titles(span(4, 6, 4, 7), uri=uri) == ["Look up mine.pour in installed packages"]
    [action] = await editor.actions(span(3, 8, 3, 8), uri=uri)
    editor.choose(action)
    shown = (await editor.shown_file()).read_text()
    assert "kettle.Kettle (kettle 1.0)" in shown and "An electric kettle" in shown

    problem = diagnostic('Cannot access attribute "whistle_tone" for class "Kettle"', line=4)
    assert "class Kettle" in (await editor.titles(None, problem, uri=uri))[0].replace("kettle ", "")


async def test_nothing_is_offered_where_nothing_is_installed(start_editor, tmp_path):
    editor = await start_editor(EVERYTHING, rootUri=tmp_path.as_uri())
    editor.open(SOURCE)
    assert await editor.titles(span(3, 8, 3, 8)) == []
