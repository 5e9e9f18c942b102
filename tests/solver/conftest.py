import pytest


@pytest.fixture
def sheet(tmp_path):
    """Write lines of CSV to a file, and return its path."""

    def write(*lines, name="cases.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def without_a_grid(monkeypatch):
    """Let a quick model of two or three states take the paths that larger hypotheses take."""
    monkeypatch.setattr("activefusion_solver.value.kinds.suits_a_grid", lambda *_, **__: False)
