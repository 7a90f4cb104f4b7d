"""Get files over HTTP, and say why one is not the file that was expected."""

import hashlib
from collections.abc import Callable
from urllib.parse import quote

from scant.errors import ScantError, UsageError
from scant.util.files import MAX_FILE_BYTES

Progress = Callable[[str], object]

TIMEOUT = 20
"""Seconds of silence after which a server is given up."""

_BOM = "\ufeff".encode()


class DownloadError(ScantError):
    def __init__(self, url: str, cause: str) -> None:
        super().__init__(url, cause)
        self.url, self.cause = url, cause

    def __str__(self) -> str:
        return (
            f"cannot fetch {self.url}: {self.cause}. Nothing was stored; "
            "try again, pass --mirror URL, or download it yourself and pass --from PATH"
        )


class Downloader:
    """Files stay in memory, so that a failure leaves nothing behind. A mirror serves each under its name."""

    def __init__(self, mirror: str | None, progress: Progress) -> None:
        if mirror and not mirror.lower().startswith(("http://", "https://")):
            raise UsageError(f"a mirror starts with http:// or https://; for a folder, pass --from {mirror}")
        self.mirror, self.progress = mirror, progress

    def address(self, name: str, url: str) -> str:
        return f"{self.mirror.rstrip('/')}/{quote(name)}" if self.mirror else url

    def verified(self, name: str, url: str, checksum: str, algorithm: str = "sha256") -> bytes:
        content = self.get(name, url)
        if _digest(content, algorithm) != checksum:
            cause = f"it does not match its checksum: {mismatch(content, checksum, algorithm)}"
            raise DownloadError(self.address(name, url), cause)
        return content

    def get(self, name: str, url: str) -> bytes:
        import requests

        url = self.address(name, url)
        self.progress(f"downloading {url}")
        content = bytearray()
        try:
            with requests.get(url, stream=True, timeout=TIMEOUT) as response:
                if not response.ok:
                    raise DownloadError(url, f"the server answered {response.status_code} {response.reason}")
                for chunk in response.iter_content(1 << 16):
                    content += chunk
                    if len(content) > MAX_FILE_BYTES:
                        raise DownloadError(url, f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        except requests.exceptions.ChunkedEncodingError:
            raise DownloadError(url, "the connection was cut before the end of the file") from None
        except requests.exceptions.SSLError as error:
            raise DownloadError(url, f"no secure connection could be made ({error})") from None
        except (requests.ConnectionError, requests.Timeout):
            raise DownloadError(url, "the server does not answer; check the network connection") from None
        except (requests.RequestException, ValueError) as error:
            raise DownloadError(url, str(error)) from None
        return bytes(content)


def mismatch(content: bytes, checksum: str, algorithm: str = "sha256") -> str:
    """The likeliest reason why some content does not have a checksum."""
    for earlier, cause in _earlier_forms(content).items():
        if _digest(earlier, algorithm) == checksum:
            return cause
    if not content:
        return "it is empty"
    if content.removeprefix(_BOM).lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        return "it is a web page, such as an error or a login page"
    return "it is another edition, or was edited, re-encoded or cut short"


def _earlier_forms(content: bytes) -> dict[bytes, str]:
    plain = content.replace(b"\r\n", b"\n")
    endings = {
        plain: "its line endings were changed from LF to CRLF",
        plain.replace(b"\n", b"\r\n"): "its line endings were changed from CRLF to LF",
        content: "",
    }
    forms = {}
    for form, ending in endings.items():
        forms[form] = ending
        marked = form.startswith(_BOM)
        mark = f"it {'gained' if marked else 'lost'} a byte order mark"
        forms[form.removeprefix(_BOM) if marked else _BOM + form] = f"{ending} and {mark}" if ending else mark
    return forms


def _digest(content: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, content, usedforsecurity=False).hexdigest()
