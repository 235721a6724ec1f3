"""What `docs/search` finds in the packages of a workspace."""

import json
import sys

from tests.support.projects import KETTLE, TOASTER, Project, write


def line_at(result):
    path, _, line = result["url"].removeprefix("file://").partition("#L")
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        return file.read().splitlines()[int(line) - 1].strip()


async def test_python_by_public_name(look_up):
    [first, *_] = await look_up("kettle.Kettle")
    assert (first["title"], first["package"], first["version"]) == (
        "kettle.Kettle (kettle 1.0)",
        "kettle",
        "1.0",
    )
    assert "watts: int = 2000" in first["text"] and "An electric kettle" in first["text"]
    assert "capacity = 1.7" in first["text"] and "Members: descale, pour." in first["text"]
    assert line_at(first) == "class Kettle(_Vessel):"
    for name, text in {
        "kettle.Kettle.pour": "through the spout",  # It is inherited from a private class.
        "kettle.Kettle.descale": "limescale",  # Its syntax may be newer than Sidecar's own Python.
        "Kettle.capacity": "How many litres",
        "DryError": "no water in it",
        "ket.pour": "through the spout",
    }.items():
        [first, *_] = await look_up(name)
        assert text in first["text"] and "._" not in first["title"], name


async def test_node_by_name(look_up):
    for name, text in {
        "toaster.Toaster.toast": "Browns a slice",
        "toaster.toast": "Browns a slice",  # By way of the default export.
        "Options.timer": "lever pops up",
    }.items():
        [first, *_] = await look_up(name)
        assert text in first["text"] and first["version"] == "2.0.0", name
    assert "spring" not in json.dumps(await look_up("toaster.Toaster"))


async def test_a_deprecation_is_shown(look_up):
    for name, advice in {"kettle.heat": "Use Kettle instead", "toaster.defrost": "Use `toast`"}.items():
        [first, *_] = await look_up(name)
        assert advice in first["deprecated"] and advice in first["text"] and "deprecated" in first["title"]
    assert "deprecated" not in (await look_up("kettle.Kettle"))[0]


async def test_tasks_and_prose(look_up):
    assert "descale" in (await look_up("kettle remove limescale"))[0]["title"]
    assert line_at((await look_up("immerse", package="kettle"))[0]) == "## Safety"
    assert line_at((await look_up("toaster empty the crumb tray"))[0]) == "## Cleaning"
    assert "bagel mode was removed" in (await look_up("npm what happened to bagel mode"))[0]["text"]
    assert "Boils water" in (await look_up("kettle"))[0]["text"]


async def test_the_standard_library(look_up):
    [first, *_] = await look_up("os.path.join")
    assert first["version"] == sys.version.split()[0] and line_at(first).startswith("def join(")
    assert "consecutive keys" in (await look_up("itertools.groupby"))[0]["text"]  # It is compiled.


async def test_a_task_that_names_no_package_needs_more_than_a_stray_word(look_up):
    assert "Options.timer" in (await look_up("npm seconds until it pops up"))[0]["title"]
    assert await look_up("npm where to buy bread in Lisbon") == []


async def test_stubs_types_and_what_a_package_passes_on(project, look_up):
    urn = "from kettle import Kettle as Kettle\nfrom ._fast import brew\n"
    project.pip("urn", "3", {"urn/__init__.py": urn, "urn/_fast.pyi": "def brew(leaves: int) -> bytes: ..."})
    assert "leaves: int" in (await look_up("urn.brew"))[0]["text"]
    assert (await look_up("urn.Kettle"))[0]["package"] == "kettle"
    added = 'export * from "toaster";\ndeclare module "toaster" { interface Extra {} }\n'
    project.npm("oven", "1.0.0", {"dist/index.d.ts": added})
    assert (await look_up("oven.Toaster"))[0]["package"] == "toaster"
    project.npm("grill", "1.0.0", {"index.js": ""})
    declared = "declare namespace g {\n  /** Leaves stripes. */\n  function sear(): void;\n}\nexport = g;\n"
    project.npm("@types/grill", "1.0.3", {"dist/index.d.ts": declared})
    assert "Leaves stripes" in (await look_up("grill.sear"))[0]["text"]


async def test_a_name_is_read_as_its_file_imports_it(project, look_up):
    write(
        project.path, {"a.py": "from kettle import heat as warm\n", "b.ts": 'import * as t from "toaster";\n'}
    )
    assert "kettle.heat" in (await look_up("warm", document=(project.path / "a.py").as_uri()))[0]["title"]
    assert "pour" in (await look_up("mine.pour", document=(project.path / "a.py").as_uri()))[0]["title"]
    assert (
        "toaster.Toaster"
        in (await look_up("t.Toaster", document=(project.path / "b.ts").as_uri()))[0]["title"]
    )


async def test_an_import_that_is_not_installed_is_said_to_be_so(client, project):
    write(project.path, {"a.py": "import teapot\n"})
    error = await client.fails("docs/search", query="teapot.pour", document=(project.path / "a.py").as_uri())
    assert '"teapot" is installed' in error.message


async def test_not_installed_is_not_nothing_found(client, project):
    for params in ({"query": "pour", "package": "teapot"}, {"query": "teapot.pour"}):
        error = await client.fails("docs/search", **params)
        assert (
            error.reason == "not_found" and f'"teapot" is installed in {project.environment}' in error.message
        )
    found = await client.call("docs/search", query="kettle.Whistle")
    assert "No definition of kettle.Whistle was found in kettle 1.0" in found["warnings"][0]["message"]
    found = await client.call("docs/search", query="zzyzx", package="kettle")
    assert found["results"] == [] and found["outcomes"][0]["status"] == "empty"


async def test_each_workspace_has_its_own_version_and_an_upgrade_shows(daemon, home, project, look_up):
    older = await daemon.connect(
        root=Project(project.path.with_name("old")).pip("kettle", "0.9", KETTLE).path
    )
    twin = await daemon.connect(
        root=Project(project.path.with_name("twin")).pip("kettle", "0.9", KETTLE).path
    )
    assert "version 1.0" in (await look_up("kettle.Kettle"))[0]["text"]
    assert "version 0.9" in (await look_up("kettle.Kettle", older))[0]["text"]
    assert "/twin/" in (await look_up("kettle.Kettle", twin))[0]["url"]
    assert len(list((home.path / "cache" / "packages").iterdir())) == 2  # And the toaster was never needed.
    project.pip("kettle", "1.1", KETTLE)
    assert "version 1.1" in (await look_up("kettle.Kettle"))[0]["text"]


async def test_where_the_environment_is_found(daemon, tmp_path, look_up):
    elsewhere = Project(tmp_path.resolve() / "envs", "shared").pip("kettle", "0.5", KETTLE)
    bare = Project(tmp_path.resolve() / "bare")
    error = await (await daemon.connect(root=bare.path)).fails("docs/search", query="kettle")
    assert f".venv, venv, env and node_modules in {bare.path}" in error.message
    active = await daemon.connect(root=bare.path, pythonEnvironment=str(elsewhere.environment))
    [outcome] = (await active.call("docs/search", query="kettle"))["outcomes"]
    assert outcome["environment"] == str(elsewhere.environment)

    store = "node_modules/.pnpm/toaster@2.0.0/node_modules/toaster"
    bare.npm("toaster", "2.0.0", TOASTER, store)
    (bare.path / "node_modules/toaster").symlink_to(bare.path / store)
    write(bare.path, {"package.json": "{}", "src/deep/a.ts": ""})
    inside = await daemon.connect(root=bare.path / "src/deep")
    assert "Browns a slice" in (await look_up("toaster.toast", inside))[0]["text"]


async def test_a_damaged_index_is_built_again(home, look_up):
    await look_up("kettle.Kettle")
    for index in (home.path / "cache" / "packages").iterdir():
        index.write_text("damaged")
    assert "An electric kettle" in (await look_up("kettle.Kettle"))[0]["text"]


def test_the_command(home, shared_daemon, project):
    done = home.cli("docs", "kettle.Kettle", cwd=project.path)
    assert (
        done.stdout.startswith("kettle.Kettle (kettle 1.0)\nfile://") and "An electric kettle" in done.stdout
    )
    assert str(project.environment) in done.stderr
    for package in (["--package", "kettle"], ["--package=kettle"]):  # The second needs the full parser.
        done = home.cli("docs", "remove", "limescale", *package, "--json", cwd=project.path)
        assert "descale" in json.loads(done.stdout)["results"][0]["title"]
    done = home.cli("docs", "teapot.pour", cwd=project.path)
    assert done.returncode == 1 and 'No package named "teapot"' in done.stderr
