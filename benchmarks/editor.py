"""The editor in a real browser: beliefs, solving, large diagrams and long tables."""

import random
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from playwright.sync_api import Page

from activefusion_solver.examples.generators import paper_style
from benchmarks.browser import browsing, heap_megabytes, seconds_until
from benchmarks.harness import Figure
from tests.browser.editing import Editor, chance

# A frame that is drawn on time follows the one before by 16.7 ms, so 60 may measure as 59.
_SMOOTH = 58
_STALL = 0.2

_RECORD_FRAMES = """() => {
    const frames = (window.frames_ = []);
    const tick = (time) => {
        frames.push(time);
        if (window.frames_ === frames) requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
}"""
_STOP_RECORDING = """async () => {
    await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
    const frames = window.frames_;
    window.frames_ = null;
    return frames.slice(1).map((time, index) => (time - frames[index]) / 1000);
}"""
# Timed inside the page, from a click, or from leaving a field, to the frame with the answer.
_CLICK_UNTIL = """(button, selector) => new Promise((resolve) => {
    const shown = () => document.querySelector(selector)?.textContent;
    const [before, started] = [shown(), performance.now()];
    const look = () => shown() && shown() !== before
        ? resolve((performance.now() - started) / 1000)
        : requestAnimationFrame(look);
    button.matches("input") ? button.blur() : button.click();
    look();
})"""


def _frame_times(page: Page, act: Callable[[], object]) -> list[float]:
    page.evaluate(_RECORD_FRAMES)
    act()
    return page.evaluate(_STOP_RECORDING)


def _frame_rate(page: Page, act: Callable[[], object]) -> float:
    return 1 / statistics.mean(_frame_times(page, act))


def _network(size: int, placed: bool) -> dict[str, Any]:
    """Return nodes on a grid, each with one or two parents in the row above."""
    generator, width = random.Random(0), round(size**0.5)
    nodes = []
    for number in range(size):
        row, column = divmod(number, width)
        above = range(max(0, column - 1), min(width, column + 2)) if row else []
        columns = generator.sample(above, min(len(above), generator.choice([1, 2])))
        parents = [f"N{(row - 1) * width + other}" for other in columns]
        node = chance(f"N{number}", parents, x=190 * column, y=140 * row)
        nodes.append(node if placed else node | {"position": None})
    return {"name": f"{size} nodes", "nodes": nodes}


def _answers(editor: Editor) -> Iterator[Figure]:
    document = paper_style(seed=1, sensors=12)
    sensors = [node["id"] for node in document["nodes"] if "sensor" in node]
    editor.open(document)
    summary = editor.page.get_by_role("status", name="Beliefs")
    summary.wait_for()
    findings, solves = [], []
    for sensor in sensors[:6]:
        bar = editor.node(sensor).get_by_role("button").first
        findings.append(bar.evaluate(_CLICK_UNTIL, f'[data-node="{document["nodes"][0]["id"]}"]'))
        solves.append(editor.button("Solve").evaluate(_CLICK_UNTIL, '[aria-label="Ranked sets"]'))
        bar.dispatch_event("click")
        editor.page.wait_for_timeout(400)
    yield Figure("12 sensors: finding to updated bars", statistics.median(findings[1:]), "s", 0.3)
    yield Figure("12 sensors: Solve to ranking", statistics.median(solves[1:]), "s", 0.3)


def _changed_parameter(editor: Editor) -> Iterator[Figure]:
    document = paper_style(seed=1, sensors=12)
    for node in document["nodes"]:
        if "sensor" in node:
            node["sensor"]["cost"] = f"=price_level * {node['sensor']['cost']}"
    editor.open(document | {"parameters": [{"id": "price_level", "value": 1}]})
    editor.page.get_by_role("tab", name="Parameters").click()
    ranking = '[aria-label="Best sets at these values"]'
    editor.page.locator(ranking).wait_for()
    seconds = []
    for step in range(1, 7):
        editor.grid("Parameters").get_by_role("gridcell").nth(1).click()
        editor.page.keyboard.type(f"{1 - step / 10:.1f}")
        seconds.append(editor.field("Value, row 1").evaluate(_CLICK_UNTIL, ranking))
        editor.page.wait_for_timeout(600)
    yield Figure("12 sensors: parameter to ranking", statistics.median(seconds[1:]), "s", 0.3)


def _motion(editor: Editor, size: int, view: str, target: float | None) -> Iterator[Figure]:
    mouse = editor.page.mouse
    # The middle node, since dragging one near the edge would also pan.
    width = round(size**0.5)
    x, y = editor.centre(f"N{width // 2 * (width + 1)}")

    def sweep(button: Any) -> None:
        mouse.move(x, y)
        mouse.down(button=button)
        mouse.move(x + 150, y + 80, steps=30)
        mouse.move(x, y, steps=30)
        mouse.up(button=button)

    for name, button in (("drag", "left"), ("pan", "middle")):
        rate = _frame_rate(editor.page, partial(sweep, button))
        yield Figure(f"{size:,} nodes, {view}: {name}", rate, "frames/s", at_least=target)


def _diagram(editor: Editor, size: int) -> Iterator[Figure]:
    page, limit = editor.page, 3 if size <= 1000 else None
    for placed, how in ((False, "with no positions"), (True, "with positions")):
        path = f"/models/{editor.user.create_model(_network(size, placed))}"
        seconds = seconds_until(partial(page.goto, path), editor.node(f"N{size - 1}"))
        yield Figure(f"{size:,} nodes: open {how}", seconds, "s", limit)
    target = _SMOOTH if size <= 200 else None
    yield from _motion(editor, size, "all in view", target)
    editor.press("Shift+Digit2")
    yield from _motion(editor, size, "zoomed in", target)

    def rename() -> None:
        editor.press("Enter")
        editor.type("Renamed")

    longest = max(_frame_times(page, rename))
    yield Figure(f"{size:,} nodes: longest frame of a rename", longest, "s", limit and _STALL)
    yield Figure(f"{size:,} nodes: script memory", heap_megabytes(page), "MB")


def _table(editor: Editor, parent_count: int) -> Iterator[Figure]:
    page, rows = editor.page, 10**parent_count
    digits = {"states": list("abcdefghij"), "table": [[0.1] * 10]}
    parents = [chance(f"P{place}", x=200 * place) | digits for place in range(parent_count)]
    child = chance("Child", [parent["id"] for parent in parents], [[0.5, 0.5]] * rows, y=300)
    editor.open({"nodes": [*parents, child]})
    editor.node("Child").click()
    grid = editor.grid("Probabilities")
    grid.get_by_role("gridcell").first.click()
    limit = _STALL if rows <= 10_000 else None

    shares = [row % 999 + 1 for row in range(rows)]
    text = "\r\n".join(f"0,{share:03}\t0,{1000 - share:03}" for share in shares)
    page.evaluate("text => navigator.clipboard.writeText(text)", text)

    def paste() -> None:
        editor.press("ControlOrMeta+v")
        grid.get_by_role("gridcell", name="0.999").wait_for()

    longest = max(_frame_times(page, paste))
    yield Figure(f"{rows:,}-row table: longest frame of a full paste", longest, "s", limit)
    editor.stored()

    def scroll() -> None:
        for _ in range(40):
            page.mouse.wheel(0, 400)

    longest = max(_frame_times(page, scroll))
    yield Figure(f"{rows:,}-row table: longest frame of scrolling", longest, "s", limit)
    yield Figure(f"{rows:,}-row table: script memory", heap_megabytes(page), "MB")


def run(full: bool) -> Iterator[Figure]:
    with browsing() as (page, user):
        editor = Editor(page, user)
        yield from _answers(editor)
        yield from _changed_parameter(editor)
        for size in (200, 1000, *([5000] if full else [])):
            yield from _diagram(editor, size)
        for parent_count in (4, *([5] if full else [])):
            yield from _table(editor, parent_count)
