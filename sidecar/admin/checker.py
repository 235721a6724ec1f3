"""Saving the folder of the inference model that checks citations."""

from sidecar.checking.checker import Checker
from sidecar.config.editor import editing
from sidecar.config.files import ConfigFiles
from sidecar.config.problem import Problem
from sidecar.config.values import check_path
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import CheckerStatus, SaveCheckerParams


async def save_checker(params: SaveCheckerParams, files: ConfigFiles, checker: Checker) -> CheckerStatus:
    """A folder that does not work yet is saved too, since what it lacks may be the extra."""
    try:
        folder = check_path("path", params.path, None)
    except Problem as problem:
        raise problem.in_request() from None
    async with editing(files) as edit:
        edit.update("check", values={"path": params.path})
        await edit.commit()
    try:
        await checker.scores(folder, "en", [("The cat sleeps.", "An animal rests.")])
    except SidecarError as error:
        return CheckerStatus(path=str(folder), ok=False, message=error.message, fix=error.fix)
    return CheckerStatus(path=str(folder), ok=True)
