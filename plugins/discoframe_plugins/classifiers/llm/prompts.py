"""What the model is asked, and which label its answer names."""

import re
from collections.abc import Mapping, Sequence

import discoframe as df

Message = dict[str, str]

INSTRUCTIONS = "Name the discourse relation that holds between the first span of text and the second."
_LONGEST_TEXT = 4000
_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)


def questions(views: Sequence[df.View]) -> list[str]:
    """For each pair: its spans, any text around them, and the symbols of any other encoder."""
    texts = next(view for view in views if isinstance(view, df.Texts))
    symbols = [view for view in views if isinstance(view, df.Symbols)]
    asked = []
    for row in range(len(texts)):
        lines = {"Text before": texts.before[row]} if texts.before else {}
        lines |= {"First span": texts.left[row], "Second span": texts.right[row]}
        lines |= {"Text after": texts.after[row]} if texts.after else {}
        for view in symbols:
            left, right = (" ".join([s for s in side if s not in (df.UNKNOWN, "NONE")]) for side in view[row])
            notes = {"Marked by": left} if left == right else {"First span's role": left, "Second span's role": right}
            lines |= {name: f"{lines.get(name, '')} {note}" for name, note in notes.items()}
        shown = {name: _one_line(text) for name, text in lines.items()}
        asked.append("\n".join([f"{name}: {text}" for name, text in shown.items() if text or name.endswith(" span")]))
    return asked


def _one_line(text: str) -> str:
    """A long text loses its middle."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT // 2]} … {text[-_LONGEST_TEXT // 2 :]}"


def opening(
    instructions: str, labels: Sequence[str], descriptions: Mapping[str, str], examples: Sequence[Sequence[str]]
) -> list[Message]:
    """The messages before each question. An example is a question and its label."""
    listed = [f"- {label}: {descriptions[label]}" if label in descriptions else f"- {label}" for label in labels]
    task = [instructions, "", "The labels are:", *listed, "", "Answer with one label and nothing else."]
    turns = [
        {"role": role, "content": text}
        for each in examples
        for role, text in zip(("user", "assistant"), each, strict=True)
    ]
    return [{"role": "system", "content": "\n".join(task)}, *turns]


class AnswerReader:
    """An answer names a label if a line of it is that label, or if it mentions that one and no other."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._positions = {_words(label): position for position, label in enumerate(labels)}
        # A model may give "cause" for "contingency.cause".
        endings = [_words(label.rpartition(".")[2]) for label in labels]
        own = {ending: position for position, ending in enumerate(endings) if endings.count(ending) == 1}
        self._positions = own | self._positions
        names = "|".join(map(re.escape, sorted(self._positions, key=len, reverse=True)))
        self._mention = re.compile(rf"(?<!\S)(not (?:an? )?)?({names})(?!\S)")

    def position(self, answer: str) -> int | None:
        answer = _THOUGHTS.sub("", answer)
        lines = {self._positions.get(_words(line.rpartition(":")[2])) for line in answer.splitlines()} - {None}
        mentions = {self._positions[name] for denied, name in self._mention.findall(_words(answer)) if not denied}
        return next((found.pop() for found in (lines, mentions) if len(found) == 1), None)


def _words(text: str) -> str:
    """Without case and punctuation, but for the sign of a number."""
    return " ".join(re.findall(r"(?<!\w)-\d+|[^\W_]+", text.casefold())) or text.strip()
