"""Get files over HTTP, and say why one is not the file that was expected."""

import hashlib
import math
import shutil
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from scant.errors import ScantError, UsageError
from scant.util.files import MAX_FILE_BYTES
from scant.util.messages import counted, excerpt
from scant.util.output import replacing

if TYPE_CHECKING:
    from requests import Response, Session
    from urllib3 import BaseHTTPResponse, Retry

Progress = Callable[[str], object]

TIMEOUT = 20
"""Seconds of silence after which a server is given up."""
MAX_WAIT = 300
"""The most seconds that a server may ask us to wait."""
MAX_WAITS = 5
"""How often it may ask, for one file."""

_BOM = "\ufeff".encode()
_WAYS_OUT = "Try again, pass --mirror URL, or download it yourself and pass --from PATH"


class DownloadError(ScantError):
    def __init__(self, url: str, cause: str, way_out: str = _WAYS_OUT) -> None:
        super().__init__(url, cause, way_out)
        self.url, self.cause, self.way_out = url, cause, way_out

    def __str__(self) -> str:
        return f"cannot fetch {self.url}: {self.cause}. {self.way_out}"


class Downloader:
    """Verified files are kept in `folder`, so that none is asked for twice. A mirror serves each by name."""

    def __init__(self, mirror: str | None, progress: Progress, folder: Path) -> None:
        if mirror and not mirror.lower().startswith(("http://", "https://")):
            raise UsageError(f"a mirror starts with http:// or https://; for a folder, pass --from {mirror}")
        self.mirror, self.progress, self.folder = mirror, progress, folder

    def __enter__(self) -> "Downloader":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """The kept files are for the next try, and go once there is no need of one."""
        if "_session" in vars(self):
            self._session.close()
        if failure is None:
            shutil.rmtree(self.folder, ignore_errors=True)
        elif kept := len(list(self.folder.glob("[!.]*"))):
            self.progress(f"kept {counted(kept, 'verified file')} in {self.folder} for the next fetch")

    @cached_property
    def _session(self) -> "Session":
        import requests

        session = requests.Session()
        adapter = requests.adapters.HTTPAdapter(max_retries=_patient_retry(self.progress))
        for scheme in ("http://", "https://"):
            session.mount(scheme, adapter)
        return session

    def address(self, name: str, url: str) -> str:
        """Where to get a file: from the mirror, if there is one."""
        return f"{self.mirror.rstrip('/')}/{quote(name)}" if self.mirror else url

    def verified(self, url: str, checksum: str, algorithm: str = "sha256") -> bytes:
        kept = self.folder / _digest(checksum.encode(), "sha256")  # a server's own words are no safe name
        if kept.is_file() and _digest(content := kept.read_bytes(), algorithm) == checksum:
            return content
        content = self.get(url)
        if _digest(content, algorithm) != checksum:
            raise DownloadError(
                url, f"it does not match its checksum: {mismatch(content, checksum, algorithm)}"
            )
        with replacing(kept) as stream:
            stream.write(content)
        return content

    def get(self, url: str) -> bytes:
        import requests

        self.progress(f"downloading {url}")
        content = bytearray()
        try:
            with self._session.get(url, stream=True, timeout=TIMEOUT) as response:
                _require_file(url, response)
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


def _patient_retry(progress: Progress) -> "Retry":
    """Waits as long as a Retry-After header asks, within our limits, and says so."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader, MaxRetryError

    class PatientRetry(Retry):
        def increment(self, method: Any = None, url: Any = None, *others: Any, **named: Any) -> Any:
            try:
                too_long = "response" in named and (self.get_retry_after(named["response"]) or 0) > MAX_WAIT
            except InvalidHeader:
                too_long = True
            if too_long:  # urllib3 then hands on the refusal itself
                raise MaxRetryError(named["_pool"], url)
            return super().increment(method, url, *others, **named)

        def sleep_for_retry(self, response: "BaseHTTPResponse") -> bool:
            # A date counts whole seconds on another clock, so it may seem to have passed already.
            seconds = max(1, math.ceil(self.get_retry_after(response) or 0))
            progress(
                f"the server answered {response.status}; waiting {seconds} s as it asks "
                f"(wait {len(self.history)} of at most {MAX_WAITS} for this file)"
            )
            time.sleep(seconds)
            return True

    # One read is tried again, since a server may close a connection just as we reuse it.
    return PatientRetry(total=MAX_WAITS, connect=0, read=1, other=0, raise_on_status=False)


def _require_file(url: str, response: "Response") -> None:
    if response.status_code == 202:  # what figshare's firewall gives a program, with an empty body
        cause = "the server answered 202 and no file: a bot challenge, which only a browser can pass"
        raise DownloadError(url, cause, "Download it in a browser, and pass --from PATH")
    if not response.ok:
        cause = f"the server answered {response.status_code} {response.reason}"
        if wait := response.headers.get("Retry-After"):
            asked = f"{excerpt(wait)} s" if wait.isdigit() else f"until {excerpt(wait)}"
            cause += (
                f", and asks to wait {asked}; scant waits up to {MAX_WAITS} times {MAX_WAIT} s for a file"
            )
        raise DownloadError(url, cause)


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
