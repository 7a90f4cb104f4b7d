"""The files inside an EPUB, read in memory and within the limits."""

import unicodedata
import zipfile
from collections.abc import Callable
from io import BytesIO

from scant.errors import FormatError
from scant.formats.books.tree import Node, decode_markup, require_few_tags
from scant.limits import require_at_most
from scant.util.archives import MAX_MEMBERS
from scant.util.files import MAX_EXPANSION, MAX_FILE_BYTES, File, member_name

DRM = "it is encrypted (DRM); use a copy without DRM"

_ANY_BOOK = 20_000_000  # bytes that one may hold, however small it is
_LICENCES = ("META-INF/rights.xml", "META-INF/sinf.xml", "META-INF/license.lcpl", "rights.xml")


def _key(name: str) -> str:
    """Publishers' links often differ from the file's name in case or in how an accent is stored."""
    return unicodedata.normalize("NFC", name).lower()


class EpubArchive:
    def __init__(self, file: File) -> None:
        content = file.read()
        require_at_most(MAX_MEMBERS, content.count(b"PK\1\2"), "files")  # before zipfile lists them all
        try:
            self._archive = zipfile.ZipFile(BytesIO(content))
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
            raise FormatError(f"it is not a readable EPUB ({error}); get a fresh copy") from None
        members = self._archive.infolist()
        self._members = {name: one for one in members if (name := member_name(str(file), one.filename))}
        self._names = {_key(name): name for name in self._members}
        self._room = min(MAX_FILE_BYTES, max(_ANY_BOOK, MAX_EXPANSION * len(content)))
        self._size = self._tags = 0

    def find(self, name: str) -> str | None:
        return name if name in self._members else self._names.get(_key(name))

    def ending(self, suffix: str) -> str | None:
        """The topmost file with such a name."""
        return min(
            (name for key, name in self._names.items() if key.endswith(_key(suffix))), key=len, default=None
        )

    def size(self, name: str) -> int:
        return self._members[name].file_size

    def read(self, name: str) -> bytes:
        member = self._members[name]
        if member.flag_bits & 1:
            raise FormatError("it is encrypted with a password; use a copy without one")
        self._size += member.file_size
        if self._size > self._room:
            limit = (
                f"{MAX_FILE_BYTES // 10**6} MB"
                if self._room == MAX_FILE_BYTES
                else f"{MAX_EXPANSION} times its size"
            )
            raise FormatError(f"its text expands beyond the limit of {limit}")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others have no bound
            raise FormatError(f"its {name} is compressed in a way that EPUB does not allow")
        try:
            with self._archive.open(member) as stream:
                return stream.read(member.file_size + 1)
        except Exception as error:  # zipfile and zlib each have several
            raise FormatError(f"its {name} is damaged ({error}); get a fresh copy") from None

    def parse(self, name: str, parser: Callable[[str], Node]) -> Node:
        content = self.read(name)
        self._tags += content.count(b"<")
        require_few_tags(self._tags)
        if content.strip() and not content[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            is_licensed = any(map(self.find, _LICENCES))
            raise FormatError(DRM if is_licensed else f"its {name} is encrypted or damaged; get a fresh copy")
        try:
            return parser(decode_markup(content))
        except FormatError as error:
            raise type(error)(f"in its {name}{f', line {error.line}' * bool(error.line)}, {error}") from None
