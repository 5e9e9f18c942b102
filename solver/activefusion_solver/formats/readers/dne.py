"""Netica's text format, DNET-1."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from activefusion_solver.errors import InputError
from activefusion_solver.formats.draft import Draft, DraftNode, Kind, check_state_count, point
from activefusion_solver.formats.readers.scanner import (
    BLOCK_COMMENT,
    OPEN_STRING,
    STRING,
    Scanner,
    intervals,
    is_number,
    items,
    numbers,
    unquoted,
    without_comments,
)
from activefusion_solver.model.tables import Array

_FIELD = re.compile(rf'(\w++)\s*+=((?:{STRING}|[^;"{{}}]++)*+);')
_OPENING = re.compile(rf'((?:{STRING}|[^;"{{}}]++)*+)\{{')
_ENTRY = re.compile(rf',((?:{STRING}|[^,"]++)*+)')
_DEEPEST = 30
_KINDS: dict[str, Kind] = {"NATURE": "chance", "DECISION": "decision", "UTILITY": "utility"}
_TABLES = ("probs", "functable")
_IMPOSSIBLE = "@imposs"
_LEFT_OUT = {
    "evidence": "The findings saved for {} were not applied. Enter them as evidence.",
    "likelihood": "The findings saved for {} were not applied. Enter them as evidence.",
    "numcases": "The experience counts of {} were left out.",
    "equation": "The saved tables of {} were used, not their equations.",
}


@dataclass
class _Block:
    heading: list[str]
    fields: dict[str, str] = field(default_factory=dict)
    blocks: list["_Block"] = field(default_factory=list)

    def text(self, name: str) -> str:
        return unquoted(self.fields.get(name, ""))

    def items(self, name: str) -> list[str]:
        return items(self.fields.get(name, ""))

    @property
    def state_titles(self) -> list[str]:
        """Netica leaves nothing between the commas for a state that has no title."""
        listed = self.fields.get("statetitles", "").strip().removeprefix("(").removesuffix(")")
        return list(map(unquoted, _ENTRY.findall(f",{listed}"))) if listed.strip() else []


def read(text: str) -> Draft:
    scanner = Scanner(without_comments(text, rf"//[^\n]*|{BLOCK_COMMENT}", OPEN_STRING))
    net = _block(scanner, 0)
    if not scanner.done:
        raise scanner.unexpected("the end of the file, after its one network,")
    draft = Draft(net.text("title") or " ".join(net.heading[1:]), net.text("comment"))
    declared = []
    for block in net.blocks:
        match block.heading:
            case ["node", name]:
                if node := _declare(draft, name, block):
                    declared.append((node, block))
            case ["node", name, *_]:
                draft.refuse("nodes that inherit from a class", name)
    draft.stop_if_refused()
    for node, block in declared:
        _define(draft, node, block)
    return draft


def _block(scanner: Scanner, depth: int) -> _Block:
    if depth > _DEEPEST:
        raise scanner.error("the braces are nested too deeply. Check that they are closed.")
    block = _Block(items(scanner.take(_OPENING, "'name = value;', a block or '}'")[1]))
    while not scanner.accept("}"):
        if found := scanner.match(_FIELD):
            if found[1] in ("probs", "functable", "states", "parents") and found[1] in block.fields:
                raise scanner.error(f"'{found[1]}' is given twice. Keep one.", at=found.start())
            block.fields[found[1]] = found[2]
        elif not scanner.accept(";"):
            block.blocks.append(_block(scanner, depth + 1))
    scanner.accept(";")
    return block


def _declare(draft: Draft, name: str, block: _Block) -> DraftNode | None:
    """Add a node with its states and parents but no table; None if it is left out or refused."""
    kind = block.text("kind") or "NATURE"
    drawings = (inner for inner in block.blocks if inner.heading[:1] == ["visual"])
    position = next((point(drawing.text("center")) for drawing in drawings), None)
    if kind in ("CONSTANT", "ASSUME"):
        draft.remark("The constants {} are not variables, and were left out.", name)
        return None
    if kind not in _KINDS:
        draft.refuse(f"nodes of kind {kind[:20]}", name)
        return None
    node = draft.add(DraftNode(name, _KINDS[kind], parents=block.items("parents")))
    node.label, node.note, node.position = block.text("title"), block.text("comment"), position
    if any(delay != "0" for delay in block.items("delays")):
        draft.refuse("time-delay links", name)
    if node.kind != "utility":
        node.states = _states(name, block)
        titles = block.state_titles
        if len(titles) == len(node.states):
            node.state_labels = [t or s for t, s in zip(titles, node.states, strict=True)]
        if block.text("discrete") != "FALSE" and block.items("levels") not in ([], node.states):
            draft.remark("The numeric values of the states of {} were left out.", name)
        if not node.states and block.text("discrete") == "FALSE":
            draft.refuse("continuous nodes with no levels", name)
    if node.kind != "decision" and block.fields.keys() & {"equation", *_TABLES} == {"equation"}:
        draft.refuse("equations that were not turned into tables", name)
    for key in filter(block.fields.__contains__, _LEFT_OUT):
        draft.remark(_LEFT_OUT[key], name)
    return node


def _states(name: str, block: _Block) -> list[str]:
    if states := block.items("states"):
        return states
    if block.text("discrete") == "FALSE":
        return intervals(block.items("levels"))
    for names in (block.state_titles, block.items("levels")):
        if names and all(names) and len(set(names)) == len(names):
            return names
    stated = block.text("numstates")
    count = int(stated) if re.fullmatch("[0-9]{1,9}", stated) else len(block.state_titles)
    check_state_count(name, count)
    return list(map(str, range(count)))


def _define(draft: Draft, node: DraftNode, block: _Block) -> None:
    """Give a node its CPT, its utilities or its deterministic outcomes."""
    entries = block.items("functable")
    if node.kind == "decision":
        if entries:
            draft.remark("The saved policy of {} was left out; solving finds the best.", node.id)
    elif node.kind == "utility":
        node.values = _numbers(entries, node.id, math.nan) if entries else None
    elif "probs" in block.fields:
        node.values = _numbers(block.items("probs"), node.id, 0.0)
    elif entries:
        outcomes = {entry: _outcome(node, block, entry) for entry in set(entries) - {_IMPOSSIBLE}}
        node.outcomes = [outcomes.get(entry, entry) for entry in entries]
        if _IMPOSSIBLE in entries:  # As a table, it has a row of zeros there.
            node.values, node.outcomes = draft.table(node), None
    elif not node.parents:
        node.values = np.ones(len(node.states)) / len(node.states)
        draft.remark("The file gives {} no table, so their states are equally likely.", node.id)


def _numbers(words: list[str], owner: str, impossible: float) -> Array:
    if "@undef" in words:
        message = f"'{owner}' has '@undef': its table is unfinished. Fill it in, in Netica."
        raise InputError("missing_row", message, owner)
    if _IMPOSSIBLE not in words:
        return numbers(words, owner)
    values = numbers(["0" if word == _IMPOSSIBLE else word for word in words], owner)
    values[[word == _IMPOSSIBLE for word in words]] = impossible
    return values


def _outcome(node: DraftNode, block: _Block, entry: str) -> str:
    """A function's value is a state's name, its index after "#", or a number among the levels."""
    if re.fullmatch("#[0-9]{1,9}", entry) and int(entry[1:]) < len(node.states):
        return node.states[int(entry[1:])]
    if not is_number(entry):
        return entry
    written = [level.replace("INFINITY", "1e999") for level in block.items("levels")]
    levels, value = numbers(written, node.id), float(entry)
    low = high = levels
    if block.text("discrete") == "FALSE":
        low, high = np.minimum(levels[:-1], levels[1:]), np.maximum(levels[:-1], levels[1:])
    for fits in ((low == value) & (high == value), (low <= value) & (value < high), high == value):
        if fits.any() and len(fits) == len(node.states):
            return node.states[int(fits.argmax())]
    message = f"The table of '{node.id}' gives {entry}, which is outside its levels. Widen them."
    raise InputError("unknown_state", message, node.id)
