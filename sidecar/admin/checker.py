"""Setting, describing and removing the inference model that checks citations."""

from sidecar.checking.checker import Checker, check_runnable
from sidecar.config.editor import editing
from sidecar.config.files import ConfigFiles
from sidecar.config.problem import blaming_request
from sidecar.config.values import check_path
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import CheckerStatus, SaveCheckerParams

_LOAD_SECONDS = 60


async def save_checker(params: SaveCheckerParams, files: ConfigFiles, checker: Checker) -> CheckerStatus:
    """A folder that does not work yet is saved too, since what it lacks may be the extra."""
    with blaming_request():
        folder = check_path("path", params.path, None)
    async with editing(files) as edit:
        edit.update("check", values={"path": params.path})
        await edit.commit()
    try:
        await checker.scores(folder, "en", "The cat sleeps.", "An animal rests.", _LOAD_SECONDS)
    except SidecarError as error:
        return CheckerStatus(
            path=str(folder), ok=False, message=error.message, fix=error.fix, remedy=error.remedy
        )
    return CheckerStatus(path=str(folder), ok=True)


def checker_status(files: ConfigFiles) -> CheckerStatus:
    if (folder := files.load().user.checker) is None:
        return CheckerStatus(ok=False)
    try:
        check_runnable(folder)
    except SidecarError as error:
        return CheckerStatus(
            path=str(folder), ok=False, message=error.message, fix=error.fix, remedy=error.remedy
        )
    return CheckerStatus(path=str(folder), ok=True)


async def remove_checker(files: ConfigFiles, checker: Checker) -> CheckerStatus:
    async with editing(files) as edit:
        edit.remove_table("check")
        await edit.commit()
    await checker.unload()
    return CheckerStatus(ok=False)
