"""Reading Word documents and e-books. Both are archives, and both go through the HTML writer."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

from w3lib.encoding import html_to_unicode

from sidecar.documents.document import Document
from sidecar.documents.draft import DocumentDraft
from sidecar.documents.html import add_fragment
from sidecar.documents.markup import xhtml_as_html
from sidecar.protocol.errors import SidecarError

_MAX_UNPACKED_BYTES = 64 << 20
_WORD_STYLES = "p[style-name='Title'] => h1:fresh"
# Word saves a document that has a password, and any from before 2007, in this other container.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".emf", ".tiff", ".bmp", ".ttf", ".otf", ".mp3", ".mp4")


def read_docx(body: bytes) -> Document:
    import mammoth

    if body.startswith(_OLD_CONTAINER):
        message = "The Word document needs a password, or is in the old format."
        raise SidecarError("bad_reply", message, "Save a copy as .docx, without a password.")
    with _opened(body, "Word document") as archive:
        converted = mammoth.convert_to_html(
            BytesIO(body),
            style_map=_WORD_STYLES,
            include_embedded_style_map=False,
            convert_image=lambda image: [mammoth.html.element("img", {"alt": image.alt_text or ""})],
        )
        has_title = "docProps/core.xml" in archive.namelist()
        title = _xml(archive, "docProps/core.xml").findtext("{*}title") if has_title else ""
    draft = DocumentDraft()
    if any("oMath" in each.message for each in converted.messages):
        draft.add_gaps("The document's equations could not be read, and are left out.")
    add_fragment(converted.value, draft)
    return draft.finish(title or "")


def read_epub(body: bytes) -> Document:
    draft = DocumentDraft()
    with _opened(body, "e-book") as archive:
        path = _xml(archive, "META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
        package = _xml(archive, path)
        files = {
            item.get("id"): posixpath.normpath(posixpath.join(path, "..", unquote(item.attrib["href"])))
            for item in package.iterfind("{*}manifest/{*}item")
        }
        chapters = dict.fromkeys(files[each.get("idref")] for each in package.iterfind("{*}spine/{*}itemref"))
        if not _encrypted_files(archive).isdisjoint(chapters):
            raise SidecarError("bad_reply", "The e-book is locked with DRM.", "Use a copy that is not.")
        for chapter in chapters:
            draft.waiting.append(posixpath.basename(chapter))
            _, source = html_to_unicode(None, archive.read(chapter))
            add_fragment(xhtml_as_html(source), draft)
    return draft.finish(package.findtext("{*}metadata//{*}title") or "")


@contextmanager
def _opened(body: bytes, what: str) -> Iterator[ZipFile]:
    try:
        with ZipFile(BytesIO(body)) as archive:
            texts = (each for each in archive.infolist() if not each.filename.lower().endswith(_MEDIA))
            if sum(each.file_size for each in texts) > _MAX_UNPACKED_BYTES:
                message = f"Unpacked, its text is larger than {_MAX_UNPACKED_BYTES >> 20} MiB."
                raise SidecarError("too_large", message, "Split it into parts.")
            yield archive
    except (SidecarError, MemoryError):
        raise
    except Exception as error:  # The libraries' errors share no narrower base class.
        raise SidecarError(
            "bad_reply", f"The {what} is broken or incomplete.", "Use another copy."
        ) from error


def _xml(archive: ZipFile, path: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(path))


def _encrypted_files(archive: ZipFile) -> set[str]:
    """Books without DRM may list their fonts here."""
    if "META-INF/encryption.xml" not in archive.namelist():
        return set()
    references = _xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    return {unquote(each.get("URI", "")) for each in references}
