"""What programs can depend on in the importable Sidecar, each name described as a JSON Schema.

A schema marked `readOnly` is of values that a program reads. Run as a script, this prints every part.
"""

import inspect
import json
import pkgutil
import subprocess
import sys
import typing
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import typer

import sidecar.client
from sidecar.cli.main import app
from sidecar.config.schema import OrgFile, ProjectFile, UserFile
from sidecar.protocol import methods

CLIENTS = Path(sidecar.__file__).parents[1] / "clients"

_LIST_EXPORTS = """
const names = [];
for (const entry of ["", "/node"]) {
  for (const [name, value] of Object.entries(await import(`search-sidecar-client${entry}`))) {
    names.push(`.${entry} ${name}`);
    for (const [owner, join] of [[value, "."], [value.prototype ?? {}, "#"]])
      for (const member of Object.getOwnPropertyNames(owner))
        if (!["length", "name", "prototype", "constructor"].includes(member))
          names.push(`.${entry} ${name}${join}${member}`);
  }
}
console.log(JSON.stringify(names));
"""
_LIST_NVIM_COMMANDS = """lua
local names = {}
for name in pairs(require("sidecar")) do table.insert(names, name .. "()") end
for _, name in ipairs(vim.fn.getcompletion("Sidecar ", "cmdline")) do
  table.insert(names, ":Sidecar " .. name)
  for _, value in ipairs(vim.fn.getcompletion("Sidecar " .. name .. " ", "cmdline")) do
    table.insert(names, ":Sidecar " .. name .. " " .. value)
  end
end
io.write(vim.json.encode(names))
""".replace("\n", " ")


def protocol():
    schema = _printed_by(sys.executable, "-P", "-m", "sidecar", "schema")
    part = {"error": schema["error"] | {"readOnly": True}, "protocol": {"value": schema["protocol"]}}
    for name, method in (schema["requests"] | schema["notifications"]).items():
        from_daemon = method["sender"] == "daemon"
        part[f"{name} params"] = method["params"] | {"readOnly": from_daemon, "kind": method["sender"]}
        if "result" in method:
            part[f"{name} result"] = method["result"] | {"readOnly": not from_daemon}
    return part | {"$defs": {name: _bare(each) for name, each in schema["$defs"].items()}}


def config():
    components = msgspec.json.schema_components([UserFile, ProjectFile, OrgFile])
    files, definitions = json.loads(json.dumps(components))  # Tuples become lists, as in a snapshot.
    part = dict(zip(("user", "project", "org"), files, strict=True))
    return part | {"$defs": {name: _bare(each) for name, each in definitions.items()}}


def commands(command=None, name="sidecar"):
    command = command or typer.main.get_command(app)
    part = {name: {"properties": {}, "required": []}}
    arguments = [param for param in command.params if param.param_type_name == "argument"]
    for param in command.params:
        is_argument = param in arguments
        spellings = [f"argument {arguments.index(param) + 1}"] if is_argument else param.opts
        for spelling in (*spellings, *param.secondary_opts):
            part[name]["properties"][spelling] = _option(param)
        if param.required:
            part[name]["required"] += spellings
    for word, subcommand in getattr(command, "commands", {}).items():
        part |= commands(subcommand, f"{name} {word}")
    return part


def python(names=None):
    """Given a release's names, it looks each up where that release had it, so a re-export counts."""
    part = {}
    for name in names or _python_names():
        with suppress(ImportError, AttributeError):
            part[name] = _python_object(pkgutil.resolve_name(name))
    return part


def javascript():
    names = _printed_by("node", "--input-type=module", "--eval", _LIST_EXPORTS, cwd=CLIENTS / "js")
    entries = json.loads((CLIENTS / "js" / "package.json").read_bytes())["exports"]
    return {name: {} for name in (*entries, *names)}


def neovim():
    start = ("nvim", "--clean", "--headless", "--cmd", "set runtimepath^=.")
    names = _printed_by(*start, "-c", _LIST_NVIM_COMMANDS, "-c", "qall!", cwd=CLIENTS / "nvim")
    return {name: {} for name in names}


def vscode():
    offered = json.loads((CLIENTS / "vscode" / "package.json").read_bytes())["contributes"]
    sections = offered["configuration"]
    part = {f"command {each['command']}": {} for each in offered["commands"]}
    part |= {f"view {view['id']}": {} for views in offered["views"].values() for view in views}
    part |= {f"tool {tool['name']}": _bare(tool["inputSchema"]) for tool in offered["languageModelTools"]}
    for section in sections if isinstance(sections, list) else [sections]:
        part |= {f"setting {name}": _bare(each) for name, each in section["properties"].items()}
    return part


PARTS = {part.__name__: part for part in (protocol, config, commands, python, javascript, neovim, vscode)}


def _printed_by(*command, cwd=None):
    return json.loads(subprocess.check_output(command, cwd=cwd, stdin=subprocess.DEVNULL, timeout=60))


def _bare(schema):
    """Without prose. A table's default goes too: its keys have their own, and it may gain keys."""
    bare = {
        word: value
        for word, value in schema.items()
        if word not in ("title", "description", "markdownDescription")
        and not (word == "default" and isinstance(value, dict))
    }
    if "properties" in bare:
        bare["properties"] = {name: _bare(field) for name, field in bare["properties"].items()}
    if "anyOf" in bare:
        bare["anyOf"] = [_bare(option) for option in bare["anyOf"]]
    return bare


def _option(param):
    schema = msgspec.json.schema(
        param.type_descriptor.annotation, schema_hook=lambda path: {"type": "string"}
    )
    schema["kind"] = "flag" if getattr(param, "is_flag", False) else "value"
    bounds = {"minimum": param.min, "maximum": param.max}
    schema |= {word: bound for word, bound in bounds.items() if bound is not None}
    return schema if param.required else schema | {"default": repr(param.default)}


def _python_names():
    names = []
    for name in sidecar.client.__all__:
        names.append(f"sidecar.client:{name}")
        if inspect.isclass(value := getattr(sidecar.client, name)):
            names += [f"sidecar.client:{name}.{each}" for each in vars(value) if not each.startswith("_")]
    structs = set()
    for name, method in vars(methods).items():
        if isinstance(method, methods.Request | methods.Notification):
            names.append(f"sidecar.protocol.methods:{name}")
            _collect_structs(method.params, structs)
            _collect_structs(getattr(method, "result", None), structs)
    return names + [f"{struct.__module__}:{struct.__name__}" for struct in structs]


def _collect_structs(annotation, found):
    inner = typing.get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, msgspec.Struct) and annotation not in found:
        found.add(annotation)
        inner = typing.get_type_hints(annotation).values()
    for each in inner:
        _collect_structs(each, found)


def _python_object(value):
    if not callable(value):
        return {"value": value.name}
    fields, required = {}, []
    for position, (name, param) in enumerate(inspect.signature(value).parameters.items()):
        fields[name] = {} if param.kind is param.KEYWORD_ONLY else {"position": position}
        if param.default is not param.empty:
            fields[name]["default"] = repr(param.default)
        elif param.kind not in (param.VAR_POSITIONAL, param.VAR_KEYWORD):
            required.append(name)
    if value is sidecar.client.Client:  # Only `connect` makes one.
        return {}
    if isinstance(value, type) and issubclass(value, msgspec.Struct) and value not in _sent_structs():
        return {"properties": {name: {} for name in fields}}
    kind = "async" if inspect.iscoroutinefunction(value) else "plain"
    return {"kind": kind, "properties": fields, "required": required}


@cache
def _sent_structs():
    """A struct that programs only read may gain required fields."""
    sent = set()
    for method in (*methods.REQUESTS.values(), *methods.NOTIFICATIONS.values()):
        _collect_structs(
            method.params if method.sender == "client" else getattr(method, "result", None), sent
        )
    return sent


if __name__ == "__main__":
    print(json.dumps({name: describe() for name, describe in PARTS.items()}))
