"""Rows as a data frame, or as a table in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from discoframe.errors import DiscoFrameError

if TYPE_CHECKING:
    from pandas import DataFrame


def frame(rows: Sequence[Mapping[str, Any] | Sequence[Any]], columns: Sequence[str] | None = None) -> "DataFrame":
    try:
        from pandas import DataFrame
    except ModuleNotFoundError:
        raise DiscoFrameError("data frames need pandas. Run: pip install pandas") from None
    return DataFrame(rows, columns=columns)


def frame_rows(table: Any) -> list[dict[str, Any]]:
    """The rows of a pandas data frame, with None for what is missing."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def html_table(caption: str, rows: Sequence[Mapping[str, Any]]) -> str:
    def cell(value: Any) -> str:
        text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
        return f'<td style="text-align:{"right" if isinstance(value, int | float) else "left"}">{escape(text)}</td>'

    keys = [key for key in dict.fromkeys(k for row in rows for k in row) if any(r.get(key) is not None for r in rows)]
    head = "".join(f'<th style="text-align:left">{escape(key)}</th>' for key in keys)
    body = "".join(f"<tr>{''.join(cell(row.get(key)) for key in keys)}</tr>" for row in rows)
    # The classes keep notebooks from reading text between dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )
