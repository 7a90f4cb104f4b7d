"""Take a document's files along with it, so that work on it no longer depends on the disk."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from scant.util.files import File

Item = TypeVar("Item")


def packed(item: Item) -> Item:
    """An entry, or any other dataclass, with the content of every `File` in it."""
    if isinstance(item, File):
        return cast(Item, item.packed())
    parts = _parts(item)
    changed = {name: new for name, part in parts.items() if (new := packed(part)) is not part}
    return cast(Item, replace(cast(Any, item), **changed)) if changed else item


def fingerprint(item: object) -> str:
    """A checksum of its fields and of what its files hold, wherever they lie."""
    digest = hashlib.sha256()
    for content in _contents(packed(item)):
        digest.update(b"%d:" % len(content))
        digest.update(content)
    return digest.hexdigest()


def _contents(item: object) -> Iterator[bytes]:
    if isinstance(item, File):
        yield from (ascii(item.fault).encode(), item.content or b"")
    elif parts := _parts(item):
        for part in parts.values():
            yield from _contents(part)
    else:
        yield ascii(item).encode()


def _parts(item: object) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in fields(item)} if is_dataclass(item) else {}
