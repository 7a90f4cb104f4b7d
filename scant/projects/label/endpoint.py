"""A server that speaks OpenAI's chat protocol. It gets the messages and the key, and nothing else."""

import os
import re
import sys
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scant.errors import ScantError, UsageError
from scant.package import VERSION, require
from scant.util.messages import excerpt

if TYPE_CHECKING:
    import httpx2
    import openai
    from openai.types.chat import ChatCompletionMessageParam

KEY = "OPENAI_API_KEY"
RETRIES = 5

_SECONDS_FOR_AN_ANSWER = 3600
"""A local model may be slow, and a request that is sent again may be paid for again."""
_SECONDS_TO_CONNECT = 10
_SHORTEST_SECRET = 8
"""Anything shorter is a placeholder such as `none`, which may well be a word of the answer."""
_OVERFLOW = re.compile(
    r"(?i)context[ _](length|size|window)|too (long|large|many tokens)|maximum.{,30} tokens"
)
_SHORTER = "pass a smaller --sheet-size (with --sheets, a new folder too), or give the model a longer context"


class EndpointError(ScantError):
    """No other sheet would fare better."""


class ReplyError(ScantError):
    """Why one sheet has no answer."""


class Endpoint:
    def __init__(self, url: str, llm: str) -> None:
        self.url, self.llm = _checked(url), llm
        self._key = os.environ.get(KEY, "").strip()
        self._is_local = is_local(urlsplit(self.url).hostname or "")
        if not re.fullmatch("[!-~]*", self._key):
            raise ScantError(f"{KEY} holds a space or a sign that no key has; set it again")
        if self._key and not (self._is_local or urlsplit(self.url).scheme == "https"):
            raise UsageError(
                f"the key in {KEY} would go to {self.url} unencrypted; "
                "use https or a tunnel to this machine, or unset it if the server needs none"
            )
        require("openai", "--endpoint", "llm")

    def __str__(self) -> str:
        return f"{self.llm} at {self.url}" + f", with the key in {KEY}" * bool(self._key)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def reply_to(self, messages: "list[ChatCompletionMessageParam]") -> str:
        import openai

        # No error is chained, since the client's own may quote the key.
        try:
            completion = self._client.chat.completions.create(model=self.llm, messages=messages)
            choice = completion.choices[0]
            reply = (choice.message.content or "").encode(errors="replace").decode()
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APIConnectionError as error:
            cause = excerpt(self._without_key(str(error.__cause__ or error)), 200)
            raise EndpointError(f"{self.url} does not answer ({cause}); check the address") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise EndpointError(
                f"what {self.url} sent is no chat completion; check the address, which mostly ends in /v1"
            ) from None
        if choice.finish_reason == "length":  # a list of VDL would look whole
            raise ReplyError(f"the answer was cut off at the server's limit; {_SHORTER}")
        if choice.finish_reason == "content_filter":
            raise ReplyError("the server's content filter stopped the answer; use another model")
        return self._without_key(reply) if len(self._key) >= _SHORTEST_SECRET else reply

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not self._is_local,  # a proxy is for other machines
            event_hooks={"request": [self._set_headers]},
        )
        return openai.OpenAI(
            base_url=self.url,
            api_key="set with the headers",
            http_client=transport,
            timeout=openai.Timeout(_SECONDS_FOR_AN_ANSWER, connect=_SECONDS_TO_CONNECT),
            max_retries=RETRIES,
            on_retry=_announce_wait,
        )

    def _set_headers(self, request: "httpx2.Request") -> None:
        """The client's own tell of the machine, and hold whatever its other variables do."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": f"scant/{VERSION}",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                **({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            }
        )

    def _refusal(self, error: "openai.APIStatusError") -> ScantError:
        status, headers = error.status_code, error.response.headers
        answered = f"{self.url} answered {status}"
        if status in (401, 403):  # its words may show a part of the key
            wanted = f"check the key in {KEY}" if self._key else f"set {KEY} to your key for it"
            return EndpointError(f"{answered}, denying access; {wanted}")
        if status < 400:
            target = self._without_key(re.sub(r"(?<=//)[^/]*@|[?#].*", "", headers.get("location", "")))
            return EndpointError(
                f"{answered}, a redirect to '{excerpt(target, 200)}', which is not followed; "
                "name that address if you trust it"
            )
        body: Any = error.body
        words = self._without_key(str(body.get("message", body) if isinstance(body, dict) else body or ""))
        answered += f" ({excerpt(' '.join(words.split()), 300)})" * bool(words)
        if status == 429:
            wait = excerpt(self._without_key(headers.get("retry-after", "")))
            when = f"in {wait} seconds" if wait.isdigit() else "later"
            return EndpointError(
                f"{answered}: its rate limit or your quota is used up; run this again {when}"
            )
        if status in (404, 405):
            return EndpointError(f"{answered}; check --llm, and the address, which mostly ends in /v1")
        if status == 413 or _OVERFLOW.search(words):
            return ReplyError(f"{answered}: the sheet does not fit into the model's context; {_SHORTER}")
        return ReplyError(answered)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def is_local(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _checked(url: str) -> str:
    """No message repeats an address that is refused, since a key may stand in it."""
    url = url.strip()
    if re.search("[@?#]", url):
        raise UsageError(f"give --endpoint without a user name, a password or a query; a key goes in {KEY}")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url.isprintable() and " " not in url and parts.port != 0
        if parts.scheme in ("http", "https") and (parts.hostname or "").encode("idna") and is_plain:
            return url.rstrip("/").removesuffix("/chat/completions")
    raise UsageError("--endpoint takes an address such as http://127.0.0.1:8080/v1")


def _announce_wait(retry: "openai.RetryEvent") -> None:
    cause = f"the server answered {retry.status_code}" if retry.status_code else "the server does not answer"
    print(f"{cause}; trying again in {retry.planned_delay:.1f} s", file=sys.stderr, flush=True)
