"""How two spans and the gap between them make one text."""

import re

import discoframe as df

TEMPLATE = "{left}, {cue} {right}."
TEMPLATE_HELP = "How the spans and the gap are joined, which a language with other punctuation may need to change."

_FORM = re.compile(r"(.*)\{left\}(.*?)( ?)\{cue\}(.*?)( ?)\{right\}(.*)", re.DOTALL)


def parts_of(template: str) -> tuple[str, ...]:
    """The text around its three fields. A space just before the cue or the right span is a part of its own."""
    if not (form := _FORM.fullmatch(template)):
        raise df.DiscoFrameError(f'a template has {{left}}, {{cue}} and {{right}} in that order, as in "{TEMPLATE}".')
    return form.groups()
