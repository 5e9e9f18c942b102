"""What the XML formats share."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from activefusion_solver.errors import InputError
from activefusion_solver.formats.readers.scanner import numbers
from activefusion_solver.model.tables import Array

MAX_TAGS = 2_000_000


def parse_xml(data: bytes | str) -> Element:
    """Return the root element, with every tag in lower case and without its namespace."""
    if (data.count("<") if isinstance(data, str) else data.count(b"<")) > MAX_TAGS:
        message = f"The file has more than the limit of {MAX_TAGS:,} XML tags. Split the model."
        raise InputError("file_too_large", message)
    try:
        root: Element = fromstring(data.lstrip())
    except DefusedXmlException:
        message = "The file declares XML entities, which no model needs. Remove its DOCTYPE."
        raise InputError("bad_file", message) from None
    except ParseError as error:
        fault = f"the XML is damaged or cut short ({str(error).split(':')[0]})"
        message = f"Line {error.position[0]}: {fault}. Correct it, or save the model again."
        raise InputError("bad_syntax", message) from None
    except (LookupError, ValueError):
        message = "Line 1: the encoding that the XML declares cannot be read. Save it as UTF-8."
        raise InputError("bad_file", message) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def child(element: Element, path: str, owner: str | None = None) -> Element:
    """Return an element that must be there exactly once."""
    if len(found := element.findall(path)) != 1:
        whose = f"'{owner}'" if owner else "The file"
        message = f"{whose} needs one <{path}> element, but has {len(found)}. Save the model again."
        raise InputError("bad_syntax", message, owner)
    return found[0]


def number_list(element: Element, path: str, owner: str) -> Array:
    """A comma may follow a number; one inside it could be a decimal mark, and is refused."""
    listed = child(element, path, owner).text or ""
    return numbers(listed.replace(", ", " ").replace(",\n", " ").split(), owner)
