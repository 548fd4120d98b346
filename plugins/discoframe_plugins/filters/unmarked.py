"""The filter that leaves only unmarked relations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from attrs import frozen

import discoframe as df

# What may come between the start of a span and its marker, as in `" Just because` or `and yet`.
_OPENING = r"\W*(?:(?:and|or|just|only|simply|partly|mainly|mostly|largely|perhaps|maybe|probably)\W+)?"


@frozen(kw_only=True)
class UnmarkedFilter(df.Filter):
    """Drop pairs that an unambiguous marker signals, and keep those with an ambiguous one or none (Sporleder 2008).

    The label plays no part: were only a relation's own markers dropped, those that stay would rule it out.
    """

    markers: str | None = df.option(
        None, "A TOML file with your own `subordinators`, `conjunctions` and `adverbials`.", names="file"
    )

    def check(self) -> None:
        self._markers()

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        markers = self._markers()
        subordinator, conjunction, adverbial = map(
            _any_of, (markers.subordinators, markers.conjunctions, markers.adverbials)
        )
        opens_left = re.compile(_OPENING + subordinator).match
        opens_right = re.compile(f"{_OPENING}(?:{subordinator}|{conjunction}|{adverbial})").match
        within = re.compile(adverbial).search
        for pair in pairs:
            marked = (
                opens_left(pair.left.text.lower())
                or opens_right(pair.right.text.lower())
                or within(_first_sentence(pair.right).lower())
                or (pair.cue and opens_right(pair.cue))
            )
            yield df.Drop("has an unambiguous marker") if marked else pair

    def _markers(self) -> "Markers":
        path = Path(self.markers or Path(__file__).with_name("markers.toml"))
        with df.located(str(path)):
            return df.structure(Markers, df.Source(path).toml(), "a list of markers", "key")


@frozen(kw_only=True)
class Markers:
    subordinators: tuple[str, ...] = ()
    conjunctions: tuple[str, ...] = ()
    adverbials: tuple[str, ...] = ()


def _any_of(markers: Iterable[str]) -> str:
    """An expression for any of the markers as whole words, in raw or tokenised text."""
    spelt = [re.findall(r"\w+|\S", marker.lower()) for marker in markers if marker.strip()]
    choices = [r"\s*".join("['’]" if piece in "'’" else re.escape(piece) for piece in pieces) for pieces in spelt]
    return rf"(?<!\w)(?:{'|'.join(choices) or '(?!)'})(?!\w)"


def _first_sentence(span: df.Span) -> str:
    if len(span.sentences) < 2:
        return span.text
    return span.narrow([(span.sentences[0].start, span.sentences[0].end)]).text
