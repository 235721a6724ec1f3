"""Choosing how much of a call's findings a model is given, as pure functions."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sidecar.chat import wording
from sidecar.protocol.search import Result
from sidecar.protocol.tools import ToolResult
from sidecar.tools.base import Failure, Findings, Note, PageFindings, SearchFindings


class Selection(Struct, frozen=True):
    findings: Findings
    results: Sequence[Result] = ()
    truncated: bool = False

    def as_result(self, first_number: int) -> ToolResult:
        result = ToolResult(
            text="", is_error=False, truncated=self.truncated or None, results=list(self.results)
        )
        match self.findings:
            case Note(text):
                return ToolResult(text=text, is_error=False)
            case Failure(error=error) as failure:
                return ToolResult(
                    text=wording.failure_text(failure),
                    is_error=True,
                    reason=error.reason,
                    message=error.message,
                    fix=error.fix,
                    outcomes=error.outcomes,
                )
            case SearchFindings(results=[], outcomes=outcomes):
                return replace(result, text=wording.nothing_found_text(outcomes), outcomes=outcomes)
            case SearchFindings(outcomes=outcomes) if self.results:
                text = wording.search_text(self.results, outcomes, first_number)
                return replace(result, text=text, outcomes=outcomes)
            case SearchFindings(outcomes=outcomes):
                return replace(
                    result, text=wording.no_room_text("The search found something"), outcomes=outcomes
                )
        if not self.results:
            return replace(result, text=wording.no_room_text("The page was read"))
        return replace(
            result, text=wording.page_text(self.results[0], first_number, truncated=self.truncated)
        )


def select(findings: Findings, chars: int, first_number: int) -> Selection:
    """The most whose text has at most `chars` characters."""
    match findings:
        case SearchFindings(results=results) if results:
            for count in range(len(results), 0, -1):
                selection = Selection(findings, results[:count], count < len(results))
                if len(selection.as_result(first_number).text) <= chars:
                    return selection
            return Selection(findings, truncated=True)
        case PageFindings(url, title, text):
            whole = Result(title=title, url=url, snippet=text, providers=[])
            for truncated in (False, True):
                room = (
                    chars
                    - len(wording.page_text(replace(whole, snippet="."), first_number, truncated=truncated))
                    + 1
                )
                if room >= len(text) or (truncated and room > 0):
                    return Selection(findings, [replace(whole, snippet=text[:room])], truncated)
            return Selection(findings, truncated=True)
    return Selection(findings)
