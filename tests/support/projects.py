"""Projects on the disk, with packages laid out as pip and npm install them."""

import json
import sys
import sysconfig
import textwrap
from pathlib import Path

DOCS = "[docs]\npackages = true\n"
KETTLE = {
    "kettle/__init__.py": '''
        """Boils water."""
        from ._core import *
        from ._errors import DryError as DryError
        ''',
    "kettle/_errors.py": '''
        class DryError(Exception):
            """The kettle was switched on with no water in it."""
        ''',
    "kettle/_core.py": '''
        from warnings import deprecated

        __all__ = ["Kettle", "heat"]

        class _Vessel:
            def pour(self, cups: int) -> None:
                """Tips the water out through the spout."""

        class Kettle(_Vessel):
            """An electric kettle, at version VERSION."""

            #: How many litres it holds.
            capacity = 1.7

            def __init__(self, *, watts: int = 2000) -> None: ...

            def descale[T](self, acid: T) -> T:
                """Removes the limescale that hard water leaves behind."""

        @deprecated("Use Kettle instead of the hob.")
        def heat(litres):
            """Warms a pan."""
        ''',
}
TOASTER = {
    "dist/index.d.ts": """
        export * from "./slots.js";
        export type * from "./types.js";
        import { Toaster } from "./slots.js";
        declare const toaster: Toaster;
        export default toaster;
        """,
    "dist/slots.d.ts": """
        export declare class Toaster {
          /** Browns a slice of bread on both sides. */
          toast(slice: string): void;
          /** @deprecated Use `toast` with `frozen`. */
          defrost(slice: string): void;
          private spring;
        }
        """,
    "dist/types.d.ts": """
        export type Options = Base & {
          /**
           * Seconds until the lever pops up.
           */
          timer?: number;
        };
        """,
    "README.md": """
        # toaster

        Makes toast.

        ## Cleaning

        ```sh
        # no heading
        ```

        Slide out the crumb tray once a week.
        """,
    "CHANGELOG.md": "## 2.0.0\n\nThe bagel mode was removed, and `lever.hold`.\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


class Project:
    """Its virtual environment is based on the Python that runs the tests, but has no interpreter."""

    def __init__(self, path, environment=".venv"):
        self.path = path
        self.environment = path / environment
        self.site = self.environment / "lib" / Path(sysconfig.get_path("stdlib")).name / "site-packages"
        path.mkdir(parents=True, exist_ok=True)

    def pip(self, name, version, files, description="", *, is_local=False):
        home = Path(sysconfig.get_path("stdlib")).parents[1] / "bin"
        write(self.environment, {"pyvenv.cfg": f"home = {home}\nversion = {sys.version.split()[0]}\n"})
        for old in self.site.glob(f"{name}-*.dist-info"):
            old.rename(old.with_suffix(".removed"))
        fields = f"Name: {name}\nVersion: {version}\nDescription-Content-Type: text/markdown\n"
        info = {"METADATA": f"{fields}\n{description}", "RECORD": "".join(f"{file},,\n" for file in files)}
        write(self.site, {file: text.replace("VERSION", version) for file, text in files.items()})
        write(
            self.site / f"{name}-{version}.dist-info", info | ({"direct_url.json": "{}"} if is_local else {})
        )
        return self

    def npm(self, name, version, files, folder=None, **fields):
        manifest = json.dumps({"name": name, "version": version, "types": "dist/index.d.ts", **fields})
        write(self.path / (folder or f"node_modules/{name}"), {**files, "package.json": manifest})
        return self


def kitchen(path):
    project = Project(path).pip("kettle", "1.0", KETTLE, "# Kettle\n\n## Safety\n\nNever immerse the base.\n")
    return project.npm("toaster", "2.0.0", TOASTER)
