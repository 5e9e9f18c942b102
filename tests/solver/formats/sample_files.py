"""One small pump model, written by hand in each format."""

from pathlib import Path

from activefusion_solver.formats.reading import read_model
from activefusion_solver.model.diagram import Model

SAMPLES = Path(__file__).with_name("samples")
FORMATS = ["xdsl", "net", "dne", "bif", "bifxml", "pgmx", "uai"]


def sample(format):
    return (SAMPLES / f"pump.{format}").read_text(encoding="utf-8")


def read(content, **companions):
    data = content if isinstance(content, bytes) else content.encode()

    def companion(extension):
        return companions.get(extension[1:], sample(extension[1:])).encode()

    return Model(read_model(data, "pump", companion))


def meaning(document):
    """A document without what an export may add: positions, and the notes of its import."""
    drawing = {"nodes": {"__all__": {"position"}}, "import_notes": True}
    return document.model_dump(exclude=drawing)


def edited(format, *changes):
    """Read a sample after replacing texts, given as old, new, old, new and so on."""
    text = sample(format)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return read(text)
