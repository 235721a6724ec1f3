"""`sidecar model`, and the model step of `sidecar setup`."""

import re
from contextlib import suppress
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

from sidecar.cli import pull
from sidecar.cli.frame import FAILED, Json, absolute, command, group, open_client, passes_on, print_json, show
from sidecar.cli.keys import offer_file_store, warn_of_unerased_keys
from sidecar.cli.pull_onnx import pull_checker, pull_embedder
from sidecar.cli.terminal import (
    ask_secret,
    ask_text,
    choose,
    confirm,
    err,
    is_interactive,
    out,
    print_problem,
    waiting,
)
from sidecar.client.rpc import Client
from sidecar.models.failures import SET_A_MODEL
from sidecar.models.local import check_local_extra
from sidecar.net.addresses import is_unencrypted, origin_of, with_scheme
from sidecar.offload import Threads
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import (
    ConfigureModelsParams,
    ModelList,
    ModelParams,
    ModelProbeParams,
    ModelProbeResult,
    ModelStatus,
    SaveModelParams,
)
from sidecar.protocol.remedies import Remedy
from sidecar.text import clean_line

app = group("List, add, download, choose, test and remove the models that answer.")

Which = Annotated[str | None, typer.Argument(metavar="[ID]", help="Default: your default model.")]
SaveAs = Annotated[
    str | None, typer.Option("--id", help="Save it under this name, instead of as your default model.")
]

_OLLAMA = "http://127.0.0.1:11434/v1"
_HOST_AND_PORT = re.compile(r"[^/\\]+:\d+(/|$)")
_MOST_IN_A_MENU = 20
_TOOL_USE = {
    "called": "Tool calling works.",
    "unused": "It did not call the test tool, so it may not search in chat mode. Use search mode.",
    "routed": "It cannot call tools, so in chat mode Sidecar will first ask it whether to search.",
}


@app.callback()
@command
async def show_model(context: typer.Context, as_json: Json = False) -> None:
    if passes_on(context, as_json):
        return
    async with open_client() as client:
        if as_json:
            print_json(await client.call(methods.MODEL_STATUS))
        else:
            _print_models(await client.call(methods.MODEL_LIST))


@app.command("list")
@command
async def list_models(as_json: Json = False) -> None:
    """List the saved models."""
    async with open_client() as client:
        show(await client.call(methods.MODEL_LIST), as_json, _print_models)


@app.command()
@command
async def use(
    where: Annotated[
        str | None,
        typer.Argument(metavar="[FILE | URL]", help=f"A GGUF file, or a server such as {_OLLAMA}."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The model's name on that server.")] = None,
    model_id: SaveAs = None,
    context: Annotated[
        int | None, typer.Option(min=256, metavar="TOKENS", help="Its context window, or less.")
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(min=0, max=2, help="Default: depends on the chat's mode.")
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="TOKENS", help="Token limit per answer, thinking included.")
    ] = None,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Allow unencrypted http to a server on a private network.")
    ] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Clear --temperature and --max-tokens.")] = False,
    login: Annotated[
        bool, typer.Option("--login", help="Read the server's key from the keyboard or a pipe.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Add or change a model. Options that you omit keep their values."""
    params = SaveModelParams(
        id=model_id,
        name=name,
        context=context,
        temperature=temperature,
        max_tokens=max_tokens,
        allow_http=allow_http or None,
        unset=("temperature", "maxTokens") if reset else (),
    )
    if where and ("://" in where or _HOST_AND_PORT.match(where)):
        params = replace(params, base_url=with_scheme(where))
    elif where:
        params = replace(params, path=absolute(where))
    elif params == SaveModelParams(id=model_id) and not login:
        raise SidecarError("invalid_params", "No model was named.", "Give a GGUF file, or a server's URL.")
    async with open_client() as client:
        if login:
            params = replace(params, key=await _ask_key(client))
        status = await client.call(methods.MODEL_SAVE, params)
    show(status, as_json, _print_status)
    if not as_json and status.state != "failed":
        err.print(f"Saved. To test it: sidecar model test {model_id or ''}".rstrip(), style="dim")


@app.command()
@command
async def default(
    model_id: Annotated[str, typer.Argument(metavar="ID", help="As `sidecar model list` shows it.")],
    as_json: Json = False,
) -> None:
    """Choose the model for chats that name none."""
    async with open_client() as client:
        listing = await client.call(methods.MODEL_CONFIGURE, ConfigureModelsParams(default=model_id))
    show(listing, as_json, _print_models)


@app.command()
@command
async def remove(model_id: Which = None, as_json: Json = False) -> None:
    """Remove a model and erase its key. A model's file stays on the disk."""
    async with open_client() as client:
        left = await client.call(methods.MODEL_REMOVE, ModelParams(id=model_id))
        await warn_of_unerased_keys(client)
    show(left, as_json, lambda _: out.print("Removed."))
    if not as_json:
        _warn_without_default(left)


@app.command("test")
@command
async def probe(model_id: Which = None, as_json: Json = False) -> None:
    """Test that a model can write text and call a tool."""
    async with open_client() as client:
        result = await _test(client, SaveModelParams(id=model_id))
    show(result, as_json, _print_probe)
    if not result.ok:
        raise typer.Exit(FAILED)


@app.command("pull", epilog=f"The suggested model: {pull.ABOUT_SUGGESTED}")
@command
async def pull_model(
    repository: Annotated[str, typer.Argument(help="A repository on Hugging Face.")] = pull.SUGGESTED,
    file: Annotated[str | None, typer.Argument(help="A file name or part of one. Default: Q4_K_M.")] = None,
    model_id: SaveAs = None,
    checker: Annotated[
        bool, typer.Option("--checker", help="Download the small model that checks citations instead.")
    ] = False,
    embedder: Annotated[
        bool, typer.Option("--embedder", help="Download the small model that finds by meaning instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Download a GGUF model from Hugging Face, and use it."""
    if checker and embedder:
        raise SidecarError(
            "invalid_params", "The checker and the embedder are two models.", "Pull each alone."
        )
    if checker or embedder:
        role, pull_onnx = ("checker", pull_checker) if checker else ("embedder", pull_embedder)
        if model_id:
            raise SidecarError("invalid_params", f"There is only one {role}.", "Leave out --id.")
        await pull_onnx(None if repository == pull.SUGGESTED else repository, file, as_json=as_json)
        return
    check_local_extra()
    if repository == pull.SUGGESTED:
        err.print(pull.ABOUT_SUGGESTED)
    path = await _download(repository, file)
    async with open_client() as client:
        show(
            await client.call(methods.MODEL_SAVE, SaveModelParams(id=model_id, path=path)),
            as_json,
            _print_status,
        )


async def offer_model(client: Client) -> None:
    listing = await client.call(methods.MODEL_LIST)
    options: list[tuple[str, str | ModelStatus]] = [
        *(
            (f"{'Keep' if each.id == listing.default else 'Use'} {_describe(each)}", each)
            for each in listing.models
        ),
        ("One on a server: Ollama, llama-server or a hosted one", "server"),
        ("Download a small one, and run it here", "pull"),
        ("A GGUF file that I have", "file"),
    ]
    if listing.default is None:
        options.append(("None for now (searching needs no model)", "none"))
    usual = 1
    while (choice := await choose("Which model should write answers?", options, usual)) != "none":
        usual = 1 if listing.default else len(options)  # So that Enter does not repeat a failure for ever.
        try:
            if isinstance(choice, ModelStatus):
                if choice.id and choice.id != listing.default:
                    await client.call(methods.MODEL_CONFIGURE, ConfigureModelsParams(default=choice.id))
                return
            if params := await (
                _ask_server(client) if choice == "server" else _ask_file(client, download=choice == "pull")
            ):
                _print_status(await client.call(methods.MODEL_SAVE, params))
                return
        except SidecarError as error:
            if error.reason == "cancelled":
                raise
            print_problem(error.message, error.fix)


async def _ask_file(client: Client, *, download: bool) -> SaveModelParams | None:
    check_local_extra()
    if not download:
        path = absolute(await ask_text("File"))
    elif await confirm(f"{pull.ABOUT_SUGGESTED} Download it?", default=True):
        path = await _download(pull.SUGGESTED, None)
    else:
        return None
    params = SaveModelParams(path=path)
    return await _if_accepted(params, await _test(client, params))


async def _ask_server(client: Client) -> SaveModelParams | None:
    """A key and a name are asked for only once a test has shown the need."""
    params = SaveModelParams(base_url=with_scheme(await ask_text("Address", _OLLAMA)))
    if _is_unencrypted(params.base_url or ""):
        question = "Chats would cross your network unencrypted. Is it a private one that you trust?"
        params = replace(params, allow_http=await confirm(question, default=False))
    result = await _test(client, params)
    if result.reason in ("bad_key", "no_key"):
        params = replace(params, key=await _ask_key(client))
        result = await _test(client, params)
    names = result.names or []
    if len(names) > 1 or (not result.ok and result.reason == "model_failed"):
        params = replace(params, name=await _ask_name(names))
        result = await _test(client, params)
    return await _if_accepted(params, result)


def _is_unencrypted(url: str) -> bool:
    with suppress(ValueError):  # The test says what is wrong with it.
        return is_unencrypted(origin_of(url))
    return False


async def _ask_name(names: list[str]) -> str:
    if 0 < len(names) <= _MOST_IN_A_MENU:
        return await choose("Which of its models?", [(name, name) for name in names])
    if names:
        err.print(f"The server offers: {', '.join(sorted(names))}")
    return await ask_text("The model's name")


async def _ask_key(client: Client) -> str:
    if is_interactive():
        await offer_file_store(client)
    return await ask_secret("The server's key")


async def _test(client: Client, params: SaveModelParams) -> ModelProbeResult:
    with waiting("Testing the model"):
        return await client.call(methods.MODEL_TEST, ModelProbeParams(**asdict(params)))


async def _if_accepted(params: SaveModelParams, result: ModelProbeResult) -> SaveModelParams | None:
    _print_probe(result)
    return params if result.ok or await confirm("Save it anyway?", default=False) else None


async def _download(repository: str, file: str | None) -> str:
    # In a thread that Ctrl-C need not wait for.
    return str(await Threads("download", 1).run(lambda: pull.download(repository, file)))


def _describe(status: ModelStatus) -> str:
    return status.path or " at ".join(filter(None, [status.name, status.base_url]))


def _print_models(listing: ModelList) -> None:
    if not listing.models:
        out.print(f"No model is set. {SET_A_MODEL.advice}")
    for status in listing.models:
        _print_status(status, is_default=len(listing.models) > 1 and status.id == listing.default)
    _warn_without_default(listing)


def _warn_without_default(listing: ModelList) -> None:
    if listing.models and listing.default is None:
        fix = Remedy("choose_default_model").advice
        print_problem("No model is the default.", fix, label="note", style="yellow")


def _print_status(status: ModelStatus, *, is_default: bool = False) -> None:
    details = [
        *(["the default"] if is_default else []),
        *([f"{status.context} tokens"] if status.context else []),
        *([] if status.temperature is None else [f"temperature {status.temperature:g}"]),
        *([f"answers up to {status.max_tokens}"] if status.max_tokens else []),
        status.state,
    ]
    out.print(clean_line(f"{status.id}: {_describe(status)} ({', '.join(details)})"))
    if status.message:
        print_problem(status.message, status.fix, label="warning", style="yellow")


def _print_probe(result: ModelProbeResult) -> None:
    if result.ok:
        out.print(f"The model answered in {result.ms} ms.")
        if result.tools:
            out.print(_TOOL_USE[result.tools])
        return
    print_problem(result.message or "The test failed.", result.fix)
    if result.names:
        err.print(clean_line(f"The server offers: {', '.join(result.names)}", 600))
