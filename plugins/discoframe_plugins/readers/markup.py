"""XML, without entity expansion."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

import discoframe as df


def parse_xml(text: str) -> Element:
    try:
        root: Element = fromstring(text.lstrip("\ufeff \t\r\n"))
    except DefusedXmlException:
        raise df.DiscoFrameError(
            "it declares XML entities, which can expand without limit. Write them out, and remove the DOCTYPE."
        ) from None
    except ParseError as error:
        raise df.DiscoFrameError(f"not well-formed XML: {error}.") from None
    return root
