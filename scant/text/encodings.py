"""Plain text from bytes, in the encodings that English books are saved in."""

from contextlib import suppress

from scant.errors import FormatError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode_plain(content: bytes, declared: str | None = None) -> str:
    """Read UTF-8, UTF-16 or Windows-1252, which includes Latin-1's letters. Line ends stay as they are.

    Args:
        content: A whole file. A byte order mark is kept in UTF-8, where brat counts it, and not in UTF-16.
        declared: The encoding that the file names. One that was saved again as UTF-8 often names it still.
    """
    if b"\0" not in content:  # English in UTF-16 would pass for UTF-8
        for encoding in filter(None, ("utf-8", declared)):
            with suppress(UnicodeDecodeError):
                return content.decode(encoding)

    import chardet

    found = chardet.detect(
        content, max_bytes=len(content), include_encodings=_ENCODINGS, no_match_encoding=None
    )
    if not (encoding := found["encoding"] or ""):
        if found["mime_type"] not in (None, "application/octet-stream"):
            raise FormatError(f"it is not plain text, but {found['mime_type']}; save its text as UTF-8")
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    try:
        return content.decode(encoding.lower().removesuffix("-sig"))
    except UnicodeDecodeError as error:
        raise FormatError(f"it is {encoding}, but broken at byte {error.start}; save it again") from error
