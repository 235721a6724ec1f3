"""Telling content from what stands in its place: a challenge, a consent or login form, or an empty shell.

A page about such things has the words too, so each verdict also needs the machinery, and little else to read.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sidecar.documents.document import Document
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

_CHALLENGE_WORDS = re.compile(
    r"\b(?:not an? (?:ro)?bot|(?:are you|you are|you['’]re) (?:an? )?(?:real )?(?:human|robot|bot|person)"
    r"|just a moment|one (?:moment|more step)|(?:checking|verifying) (?:your|if|that|you)|unusual traffic"
    r"|access (?:to this page has been )?denied|attention required|been blocked"
    r"|security (?:check|verification)|(?:human|bot|browser) (?:check|verification)|client challenge"
    r"|pardon our interruption|press (?:&|and) hold|request (?:unsuccessful|blocked|rejected)"
    r"|solve the (?:captcha|challenge))",
    re.IGNORECASE,
)
_ERROR_NAME = re.compile(r"access denied|been blocked", re.IGNORECASE)  # Help pages have such titles too.
_CHALLENGE_MACHINERY = re.compile(
    r"captcha|turnstile|_cf_chl|challenge[-_.\"']|_challenge|awswaf|_incapsula_|ddos-guard", re.IGNORECASE
)
_CONSENT_WORDS = re.compile(r"cookie|consent|your privacy|personal data", re.IGNORECASE)
_AGREEMENT = re.compile(
    r"\b(?:accep?t|acept|accett|aceit|akzept|agree|allow|consent|zustimm|einverstanden|akkoord|godk|hyväksy"
    r"|zgadzam|akcept|прин|соглас|got it)|同意",
    re.IGNORECASE,
)
_NO_PROGRAM = re.compile(r"ld\+json|^math/")
_WAITING = re.compile(r"(?:\.\.\.|…)$|^(?:loading|please wait)\b", re.IGNORECASE)
_PLEA = re.compile(r"\b(?:enabl|turn|requir|need|activ|aktiv|disabl|without|support)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)")
_MOUNTS = (
    "main, [role=main], #root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [id$=-root], [id$=-app]"
)
_MAX_WALL_CHARS = 3000
_MAX_LINKS_OF_WALL = 12
_MAX_SCRAP_CHARS = 150
_MAX_PLEA_CHARS = 250
_MAX_WAITING_CHARS = 60
_MAX_CONTROLS = 200


def is_about_consent(text: str) -> bool:
    return bool(_CONSENT_WORDS.search(text))


class Signs:
    """Made before the page loses its scripts and frames."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._page = page
        scripts = [
            each for each in page.tags("script") if not _NO_PROGRAM.search(each.attributes.get("type") or "")
        ]
        self.has_script = bool(scripts)
        self._machinery = [
            f"{each.attributes} {each.text()[:2000]}" for each in (*scripts[:20], *page.tags("iframe")[:5])
        ]
        self._wants_script = any("javascript" in each.text().lower() for each in page.tags("noscript")[:5])

    def refuse_stand_in(self, document: Document) -> None:
        if len(document.text) > _MAX_WALL_CHARS or "```" in document.text:
            return
        lines = [line for line in document.text.split("\n") if line]
        prose = [line for line in lines if not line.startswith("#")]
        fix = "Open it in a browser, or use another source."
        if self._is_challenge(document, prose):
            raise SidecarError("blocked", "The site blocked Sidecar with a check for bots.", fix)
        if self._is_consent_form(prose):
            raise SidecarError("blocked", "The site shows only a question about cookies.", fix)
        if _is_scrap(prose) and self._page.css_first("input[type=password]") and not self._has_menus():
            raise SidecarError("blocked", "The site shows only a form for signing in.", fix)
        if self._is_shell(lines, prose):
            raise SidecarError("bad_reply", "The page has no text. It may need JavaScript.", fix)

    def _has_menus(self) -> bool:
        return len(self._page.css("a-[href]")) > _MAX_LINKS_OF_WALL

    def _is_challenge(self, document: Document, prose: list[str]) -> bool:
        page = self._page
        forms = [str(each.attributes) for each in page.css("form, [data-sitekey], [id*=captcha]")[:10]]
        has_machinery = any(map(_CHALLENGE_MACHINERY.search, [*self._machinery, *forms]))
        is_unlisted = bool(page.css_first("meta[name=robots i][content*=noindex i]"))
        opening = "\n".join([document.title, *(each.text for each in document.headings[:2])])
        if _CHALLENGE_WORDS.search(opening) or (len(prose) <= 3 and _CHALLENGE_WORDS.search(document.text)):
            is_bare = not self._has_menus() and len(document.text) < _MAX_WALL_CHARS // 3
            has_reference = re.search(r"(?i)(?:reference|ray|incident|support) ?(?:#|id)", document.text)
            is_staged = has_reference or ((self.has_script or forms) and not _ERROR_NAME.search(opening))
            return bool((has_machinery and not self._has_menus()) or is_unlisted or (is_bare and is_staged))
        return has_machinery and not self._has_menus() and (is_unlisted or _is_scrap(prose))

    def _is_consent_form(self, prose: list[str]) -> bool:
        """Whether a button agrees to a notice, and the page says next to nothing outside that notice."""
        for control in self._page.css(
            "button, input[type=submit], [role=button], a-[class*=btn], a-[class*=button]"
        )[:_MAX_CONTROLS]:
            label = control.attributes.get("value") if control.tag == "input" else control.text()
            if _AGREEMENT.search(label or "") and (notice := _notice_around(control)):
                rest = [line for line in prose if _letters(line) not in notice]
                return _is_scrap(rest) and not _has_sentence(rest)
        return False

    def _is_shell(self, lines: list[str], prose: list[str]) -> bool:
        rest = [line for line in prose if not _is_placeholder(line)]
        if not (self.has_script or self._wants_script):
            return not lines
        has_empty_mount = any(not each.text(strip=True) for each in self._page.css(_MOUNTS)[:10])
        awaits_script = self._wants_script or has_empty_mount or len(rest) < len(prose)
        is_empty = all("©" in line and _is_scrap([line]) for line in lines)
        return is_empty or (awaits_script and _is_scrap(rest) and not _has_sentence(rest))


def _notice_around(control: LexborNode) -> str:
    """The letters of the smallest element around it that explains cookies."""
    node = control.parent
    while node and node.is_element_node:
        text = node.text(separator=" ")
        if is_about_consent(text) and _SENTENCE_END.search(text):
            return _letters(text)
        node = node.parent
    return ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, clean_line(text)))


def _is_placeholder(line: str) -> bool:
    if len(line) <= _MAX_WAITING_CHARS and _WAITING.search(line):
        return True
    return len(line) <= _MAX_PLEA_CHARS and "javascript" in line.lower() and bool(_PLEA.search(line))


def _is_scrap(lines: list[str]) -> bool:
    return sum(map(len, lines)) < _MAX_SCRAP_CHARS


def _has_sentence(lines: list[str]) -> bool:
    return any(_SENTENCE_END.search(line) and "©" not in line for line in lines)
