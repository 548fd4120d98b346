"""Sending many questions to a server at once, and keeping the answers."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from typing import Any

import msgspec
from attrs import field, frozen
from xxhash import xxh3_128_digest

import discoframe as df
from discoframe_plugins.classifiers.llm.prompts import Message

_CACHE = df.Cache("llm", "the cache of answers")
_FAILURES_IN_A_ROW = 20
"""After so many, the fault lies with the server and not with the pairs."""


@frozen(kw_only=True)
class Server:
    model: str = df.option("", "The model's name on the server.")
    url: str | None = df.option(
        None, "The server, such as `http://localhost:8080/v1`. By default, `OPENAI_BASE_URL`, or else OpenAI's."
    )
    api_key: str | None = df.option(None, "The server's key. If no `url` is given, by default `OPENAI_API_KEY`.")
    request: dict[str, Any] = field(
        factory=lambda: {"temperature": 0},
        metadata={"help": "Further fields of each request, such as `max_tokens`.", "secret": False},
    )
    concurrency: int = df.option(8, "How many requests are under way at once.", minimum=1, maximum=1024)
    retries: int = df.option(4, "How often a request is sent again, after a longer wait each time.", minimum=0)
    timeout: float = df.option(120.0, "Seconds to wait for one answer.", minimum=0.001)

    def answers(self, opening: Sequence[Message], questions: Sequence[str]) -> list[str]:
        """An answer for each question, which is empty if its request failed. Each is kept as soon as it comes."""
        with closing(self._client()) as client:
            setup = msgspec.json.encode([str(client.base_url), self.model, self.request, opening], order="sorted")
            keys = {each: xxh3_128_digest(setup + json.dumps(each).encode()) for each in questions}
            known = _CACHE.lookup(keys.values())
            absent = [question for question, key in keys.items() if key not in known]
            known |= self._asked(client, opening, {keys[question]: question for question in absent}, bool(known))
        return [known.get(keys[question], b"").decode() for question in questions]

    def _client(self) -> Any:
        import openai

        # A saved model names its own server, which must not be sent the key that is meant for another.
        key = self.api_key or ("none" if self.url else None)
        try:
            return openai.OpenAI(base_url=self.url, api_key=key, max_retries=self.retries, timeout=self.timeout)
        except openai.OpenAIError:
            raise df.DiscoFrameError('llm has no server to ask. Set its option "url", or OPENAI_API_KEY.') from None

    def _asked(
        self, client: Any, opening: Sequence[Message], questions: Mapping[bytes, str], has_others: bool
    ) -> Iterator[tuple[bytes, bytes]]:
        import openai

        def ask(key: bytes) -> tuple[bytes, bytes]:
            messages = [*opening, {"role": "user", "content": questions[key]}]
            reply = client.chat.completions.create(model=self.model, messages=messages, extra_body=self.request)
            answer = (reply.choices[0].message.content or "").encode(errors="replace")
            _CACHE.store({key: answer})
            return key, answer

        fatal = (openai.AuthenticationError, openai.PermissionDeniedError, openai.NotFoundError)
        failed, in_a_row, why = 0, 0, ""
        threads = ThreadPoolExecutor(self.concurrency)
        try:
            for done in as_completed([threads.submit(ask, key) for key in questions]):
                if (error := done.exception()) is None:
                    in_a_row = 0
                    yield done.result()
                    continue
                failed, in_a_row, why = failed + 1, in_a_row + 1, " ".join(str(error).split()).rstrip(".")[:300]
                nothing_came = failed == len(questions) and not has_others
                if isinstance(error, fatal) or in_a_row == _FAILURES_IN_A_ROW or nothing_came:
                    raise df.DiscoFrameError(
                        f'the server {client.base_url} gives no answers for the model "{self.model}": {why}. '
                        "Check the server and llm's options. The answers so far are kept."
                    )
        finally:
            threads.shutdown(cancel_futures=True)
        if failed:
            warnings.warn(
                f"{failed:,} of {len(questions):,} requests failed, so their pairs have no label. "
                f"The next run asks for those alone. The last error: {why.replace(self.api_key or chr(0), '…')}.",
                stacklevel=1,
            )
