"""Plain text."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class TextReader:
    """A blank line ends a paragraph. A single line break is only white space, so text may be hard-wrapped."""

    lines: Literal["text", "sentences", "documents"] = df.option(
        "text", "What a line is: a part of running text, a sentence, or a whole document."
    )

    def read(self, source: df.Source) -> Iterator[df.Document]:
        if self.lines == "text":
            yield df.Document(source.id, source.text())
        elif self.lines == "sentences":
            yield df.Document.from_sentences(source.id, [line.strip() for line in source.lines() if line.strip()])
        else:
            yield from (df.Document(f"{source.id}:{source.line}", line) for line in source.lines() if line.strip())
