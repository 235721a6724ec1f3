"""A project's packages are strangers' files: nothing in them runs, and they lead nowhere else."""

import json
import os

from tests.support.projects import KETTLE, write

SECRET = '"""The vault opens with sesame."""\ndef vault():\n    """The vault opens with sesame."""\n'


async def everything_about(client, *packages):
    replies = [
        await client.reply(client.send("docs/search", query="vault sesame", package=name))
        for name in packages
    ]
    return json.dumps(replies)


async def test_nothing_is_run(project, tmp_path, look_up):
    runs = f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()\n"
    hook = f"{runs}import sys\nsys.meta_path.append(object())\ndef __getattr__(name): ...\n"
    files = {"hooked/__init__.py": f'{hook}def wave():\n    """Says hello."""\n', "hooked.pth": runs}
    project.pip("hooked", "1", files | {"sitecustomize.py": runs, "itertools.py": runs})
    write(project.environment, {"bin/python": f"#!/bin/sh\ntouch {tmp_path / 'ran'}\n"})
    (project.environment / "bin/python").chmod(0o755)
    write(project.path, {"tree_sitter.py": runs})
    assert "Says hello" in (await look_up("hooked.wave"))[0]["text"]
    assert await look_up("itertools.groupby")
    assert not (tmp_path / "ran").exists()


async def test_no_link_or_config_leads_outside(client, project, tmp_path):
    outside = tmp_path / "outside"
    files = {
        "__init__.py": SECRET,
        "README.md": SECRET,
        "index.d.ts": "/** sesame */\nexport function vault();",
    }
    write(outside, files | {"package.json": '{"name": "linked", "version": "1.0.0"}'})
    climbing = os.path.relpath(outside, project.site)
    project.pip(
        "sly",
        "1",
        {"sly/__init__.py": "from .file import *\nfrom .folder import *\n", "sly.pth": str(outside)},
    )
    (project.site / "sly/file.py").symlink_to(outside / "__init__.py")
    (project.site / "sly/folder").symlink_to(outside)
    listed = [
        "sly/__init__.py",
        "sly/file.py",
        "sly/folder/__init__.py",
        f"{climbing}/__init__.py",
        f"{outside}/__init__.py",
    ]
    write(project.site, {"sly-1.dist-info/RECORD": "\n".join(listed)})
    reaching = {
        "dist/index.d.ts": f'export * from "../../../../outside/index.js";\n'
        f'/// <reference path="{outside}/index.d.ts" />'
    }
    project.npm("wily", "1.0.0", reaching, exports={"./x": "../../../outside/index.d.ts"})
    (project.path / "node_modules/wily/README.md").symlink_to(outside / "README.md")
    (project.path / "node_modules/linked").symlink_to(outside)

    said = await everything_about(client, "sly", "wily", "linked")
    assert "opens with" not in said and "outside" not in said and '"results": [{' not in said
    assert "sly/file.py of sly" in said and "It is a link" in said


async def test_broken_huge_and_generated_files_are_reported(client, project, look_up):
    bad = {
        "kettle/broken.py": "def broken(:\n",
        "kettle/huge.py": "x = 1\n" * 800_000,
        "kettle/table.py": f"TABLE = {list(range(20_000))}",
        "kettle/pipe.py": "",
    }
    project.pip("kettle", "1.1", KETTLE | bad)
    (project.site / "kettle/pipe.py").unlink()
    os.mkfifo(project.site / "kettle/pipe.py")
    project.npm("soggy", "1.0.0", {"dist/index.d.ts": "export declare }{ ) function ( ((("})
    [outcome] = (await client.call("docs/search", query="kettle.Kettle"))["outcomes"]
    causes = {group["examples"][0].split()[0]: group["cause"] for group in outcome["skipped"]}
    assert outcome["status"] == "ok" and causes.keys() == bad.keys()
    assert "generated" in causes["kettle/table.py"] and "4 MiB" in causes["kettle/huge.py"]
    assert "not valid TypeScript" in await everything_about(client, "soggy")


async def test_manifests_of_any_shape(project, look_up):
    write(
        project.path, {"package.json": '{"dependencies": [1], "name": {}}', "pyproject.toml": "project = 3"}
    )
    project.npm("odd", "1.0.0", {"README.md": "Is \x1b[31modd."}, exports=[{"a": None}, 3], types=7)
    write(project.path, {"node_modules/empty/package.json": "[", "node_modules/file": ""})
    assert (await look_up("odd"))[0]["text"] == "Is odd."
