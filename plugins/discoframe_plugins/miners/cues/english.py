"""Telling English clauses from mere phrases, by word lists and with no tagger.

The functions take text as `fold` gives it: lower-case ASCII words between spaces.
"""

import tomllib
from collections.abc import Sequence
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_name("english.toml").read_text("utf-8"))

LISTS: dict[str, list[str]] = {
    name: [item.strip() for item in text.split(",")] for name, text in _DATA["lists"].items()
}
"""Word lists that any pattern may name, as in `$degree`."""


def _words(name: str) -> frozenset[bytes]:
    return frozenset(_DATA["words"][name].encode().split())


def _third_person(verb: bytes) -> bytes:
    if verb.endswith(b"y") and verb[-2] not in b"aeiou":
        return verb[:-1] + b"ies"
    return verb + (b"es" if verb.endswith((b"s", b"x", b"ch", b"sh", b"o")) else b"s")


_FINITE = _words("auxiliaries") | _words("past")
_VERBS = _FINITE | _words("verbs") | frozenset(map(_third_person, _words("verbs")))
_SUBJECTS = _words("subjects")
_DETERMINERS = _words("determiners")
_ADVERBIALS = _words("adverbials")
_NO_SUBJECTS = _words("no_subjects") | _words("prepositions")
_CONTINUATIONS = _words("continuations")
_NO_MAIN_CLAUSE = _CONTINUATIONS - {b"such", b"as", b"not"}
_BEFORE_A_SUBJECT = _DETERMINERS | _ADVERBIALS | _words("prepositions")


def _is_verb(word: bytes) -> bool:
    return word in _VERBS or word.endswith(b"ed")


def has_verb(text: bytes) -> bool:
    if (text + b" ").partition(b"ed ")[1]:  # with bytes, this is faster than `in`
        return True
    words = text.split()
    return not _VERBS.isdisjoint(words) or not _SUBJECTS.isdisjoint(words[:-1])


def is_clause(text: bytes) -> bool:
    """Whether it has a known verb, or else might well hold an unknown one."""
    words = text.split(None, 2)
    if has_verb(text):
        return len(words) > 1 or not words[0].endswith(b"ed")
    if len(words) < 2 or words[0] in _NO_SUBJECTS:
        return False
    return (
        words[0].endswith(b"s")
        or (words[1].endswith(b"s") and len(words) == 2)
        or (len(words) > 2 and words[1] not in _NO_SUBJECTS)
    )


def starts_with_verb(text: bytes) -> bool:
    return any(map(_is_verb, text.split(None, 1)[:1]))


def resumes(text: bytes) -> bool:
    """Whether an outer clause goes on here with its verb, as after "Those who left because it froze,"."""
    return not _FINITE.isdisjoint(text.split(None, 1)[:1])


def starts_clause(first: bytes, whole: bytes, *, set_off: bool, name: bool) -> bool:
    """Whether a clause or a predicate starts here, and not an adjective or a noun phrase that a verb happens to follow.

    `first` is the text up to the first comma, `set_off` says that punctuation precedes the cue,
    and `name` that the text starts with a capital.
    """
    words = first.split(None, 2)
    if not words:
        return has_verb(whole)
    word = words[0]
    if word in _SUBJECTS or word in _FINITE:
        return len(words) > 1 or has_verb(whole.lstrip()[len(word) :]) or word in _FINITE
    if word == b"not":
        return words[1:2] in ([b"all"], [b"every"], [b"everyone"], [b"many"], [b"much"]) and has_verb(first)
    if name or word in _BEFORE_A_SUBJECT or word.isdigit():
        return has_verb(whole) or (set_off and is_clause(first))
    if _is_verb(word):
        return len(words) > 1 or len(whole.split()) == 1
    if set_off:
        return is_clause(first) or (word.endswith(b"ly") and has_verb(whole))
    return not _FINITE.isdisjoint(words[1:2]) or (
        len(words) > 1 and word.endswith((b"s", b"ly")) and has_verb(words[1])
    )


def main_clause_start(segments: Sequence[bytes], *, after_clause: bool) -> int | None:
    """Among the parts between a sentence's commas, the one at which the main clause starts."""
    if len(segments) == 2:
        return 1
    for i, segment in enumerate(segments[1:], 1):
        words = segment.split()
        if not words or words[0] in _CONTINUATIONS or words[:2] == [b"i", b"e"] or not has_verb(segment):
            continue
        if (
            after_clause
            and i < len(segments) - 1
            and not has_verb(b" ".join(segments[:i]))
            and len(segments[0].split()) < 3
        ):
            continue
        if words[0] in _FINITE or (
            i == len(segments) - 1 and _is_verb(words[0]) and i > 2 and not has_verb(segments[i - 2])
        ):
            # The subject lies before an aside: "..., the driver, a local man, left".
            if i > 2 and has_verb(b" ".join(segments[: i - 2])) >= after_clause:
                return i - 2
        elif not words[0].endswith((b"ing", b"ed")) or not _FINITE.isdisjoint(words):
            return i
    return None


def is_main_clause(text: bytes) -> bool:
    words = text.split(None, 1)
    return not words or (words[0] not in _NO_MAIN_CLAUSE and is_clause(text))
