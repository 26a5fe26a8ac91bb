"""The `entropy` codec: only what the last view does not predict, through a range coder.

The kernel reads bytes from strangers with no bounds checks, so it is safe by construction: each
count is tested before anything is allocated, and a decoded number becomes an index only through a
mask or a clamp. Values are checked afterwards, by `from_sheets`.
"""

from collections import defaultdict

import numpy as np

from fogline.base.errors import FoglineError
from fogline.base.kernel import inner, kernel, leaf
from fogline.game.briefing import Briefing
from fogline.net.codecs.fields import LAYOUTS, QUARTERS, UNITS
from fogline.net.codecs.range_coder import (
    AT,
    READING,
    begin,
    bits_so_far,
    code_bit,
    code_number,
    finish,
    new_coder,
)
from fogline.net.codecs.sheets import Sheets
from fogline.net.codecs.tracks import CONTEXTS, MOVING, TRACK_LINES, code_steps
from fogline.net.frames import ProtocolError

# After its track, a record remembers which of its fields changed in the last view and in this.
_CHANGED, _CHANGING = TRACK_LINES, TRACK_LINES + 1
_MEMORY = TRACK_LINES + 2
# Each field has four contexts. The key's serve the counts and gaps of those that leave and enter.
_FLAGS, _FRESH, _FROM_ZERO, _FROM_OTHER = range(4)
_ANY_CHANGE = 16  # the slot in _FLAGS after those of single records
_WORST_BYTES = 24  # for one value; the coder's odds adapt, so no run of values costs more


class _Ledger:
    """What both ends remember of one sheet."""

    def __init__(self, number: int) -> None:
        self.layout = layout = LAYOUTS[number]
        self.context = CONTEXTS + 4 * sum(len(before.fields) for before in LAYOUTS[:number])
        self.sheet = layout.empty()
        self.memory = np.zeros((0, _MEMORY), np.int64)
        self.newest = np.zeros(len(layout.fields), np.int64)  # the last record that entered
        self.bits = np.zeros(len(layout.fields))

    def advance(
        self, coder: np.ndarray, data: np.ndarray, new: np.ndarray, strides: np.ndarray
    ) -> bool:
        fits, self.sheet, self.memory = _code_sheet(
            coder, data, self.context, self.layout.most, self.sheet, new, self.memory,
            self.newest, strides[: 256 * (self.layout is UNITS)], self.bits,
        )  # fmt: skip
        return fits


class Entropy:
    def __init__(self, briefing: Briefing) -> None:
        self._ledgers = [_Ledger(number) for number in range(len(LAYOUTS))]
        self._coder = _fresh_coder()
        self._strides = np.zeros(256, np.int64)  # each type's speed, in 16ths of a quarter
        speeds = briefing.rules.table["speed"]
        self._strides[: len(speeds)] = np.floor(speeds * (16 * QUARTERS))

    def write(self, sheets: Sheets) -> bytes:
        values = sum(sheet.size for sheet in sheets) + sum(x.sheet.shape[1] for x in self._ledgers)
        data = np.empty(1024 + _WORST_BYTES * values, np.uint8)
        begin(self._coder)
        for ledger, sheet in zip(self._ledgers, sheets, strict=True):
            if not ledger.advance(self._coder, data, sheet, self._strides):
                raise FoglineError(f"a view's {ledger.layout.name} are too many, or out of order")
        return finish(self._coder, data)

    def read(self, data: bytes) -> Sheets:
        begin(self._coder, data)
        array = np.frombuffer(bytearray(data), np.uint8)
        for ledger in self._ledgers:
            if not ledger.advance(self._coder, array, ledger.sheet, self._strides):
                raise ProtocolError(f"a view's {ledger.layout.name} are cut short or damaged")
        if self._coder[AT] + 1 != len(data):
            raise ProtocolError("a view has bytes left over")
        return [ledger.sheet for ledger in self._ledgers]

    def shares(self) -> dict[str, float]:
        shares: dict[str, float] = defaultdict(float)
        for ledger in self._ledgers:
            for account, bits in zip(ledger.layout.accounts, ledger.bits.tolist(), strict=True):
                shares["position" if account in ("moving", "x", "y") else account] += bits
        return shares


def warm_up() -> None:
    coder, ledger = _fresh_coder(), _Ledger(0)
    begin(coder)
    ledger.advance(coder, np.zeros(64, np.uint8), ledger.sheet, np.zeros(256, np.int64))


def _fresh_coder() -> np.ndarray:
    return new_coder(CONTEXTS + 4 * sum(len(layout.fields) for layout in LAYOUTS))


@kernel
def _code_sheet(
    coder: np.ndarray, data: np.ndarray, context: int, most: int, old: np.ndarray, new: np.ndarray,
    memory: np.ndarray, newest: np.ndarray, strides: np.ndarray, bits: np.ndarray,
) -> tuple[bool, np.ndarray, np.ndarray]:  # fmt: skip
    """Writes `new` as a difference from `old`, or reads it. A sheet that moves has `strides`.

    Returns whether all went well, the new sheet, and the memory of its records.
    """
    lines, had = old.shape
    mark = bits_so_far(coder)
    left, entered = _blank(had, 1), _blank(new.shape[1], 1)
    leaving = entering = 0
    if not coder[READING]:
        leaving, entering = _compare_keys(old, new, left, entered)
    leaving, entering = _code_counts(coder, data, context, leaving, entering)
    count = had - leaving + entering
    if leaving < 0 or leaving > had or entering < 0 or count > most:
        return False, old, memory
    if coder[READING]:
        entered, new = _blank(entering, 1), _blank(lines, count)
    rising = _code_rising(coder, data, context + 2, left, leaving, had)
    if not (rising and _code_rising(coder, data, context + 3, entered, entering, 1 << 40)):
        return False, old, memory
    sources, carried = _blank(1, count), _blank(count, np.int64(_MEMORY))
    source = sources[0]
    _merge(old, memory, left, leaving, entered, entering, new, carried, source)

    for line in range(lines):
        tracked = len(strides) > 0 and line >= MOVING
        if line > 0:
            _code_line(
                coder, data, context + 4 * line, line, tracked, old, new, source, carried, newest
            )
        if tracked and line == lines - 1:
            code_steps(coder, data, old, new, source, carried, strides)
        now = bits_so_far(coder)
        bits[line], mark = now - mark, now
        if coder[AT] >= len(data):
            return False, old, memory
    return True, new, carried


@inner
def _blank(rows: int, columns: int) -> np.ndarray:
    return np.empty((rows, columns), np.int64)


@leaf
def _code_counts(
    coder: np.ndarray, data: np.ndarray, context: int, leaving: int, entering: int
) -> tuple[int, int]:
    leaving = code_number(coder, data, context, leaving)
    return leaving, code_number(coder, data, context + 1, entering)


@leaf
def _compare_keys(
    old: np.ndarray, new: np.ndarray, left: np.ndarray, entered: np.ndarray
) -> tuple[int, int]:
    """Lists the columns of `old` that leave and the keys that enter, and counts both."""
    leaving = entering = i = j = 0
    while i < old.shape[1] or j < new.shape[1]:
        if j == new.shape[1] or (i < old.shape[1] and old[0, i] < new[0, j]):
            left[leaving, 0] = i
            leaving, i = leaving + 1, i + 1
        elif i == old.shape[1] or new[0, j] < old[0, i]:
            entered[entering, 0] = new[0, j]
            entering, j = entering + 1, j + 1
        else:
            i, j = i + 1, j + 1
    return leaving, entering


@leaf
def _code_rising(
    coder: np.ndarray, data: np.ndarray, context: int, values: np.ndarray, count: int, end: int
) -> bool:
    """Values as the gaps between them. False unless they rise from 0 and stay below `end`."""
    last = -1
    for at in range(count):
        gap = code_number(coder, data, context, values[at, 0] - last - 1)
        last += gap + 1
        if gap < 0 or last >= end:
            return False
        values[at, 0] = last
    return True


@leaf
def _merge(
    old: np.ndarray, memory: np.ndarray, left: np.ndarray, leaving: int, entered: np.ndarray,
    entering: int, new: np.ndarray, carried: np.ndarray, source: np.ndarray,
) -> None:  # fmt: skip
    """Finds each new record's key, its memory, and its column in `old` or else -1."""
    i = gone = come = 0
    for j in range(len(source)):
        while gone < leaving and left[gone, 0] == i:
            gone, i = gone + 1, i + 1
        stays = i < old.shape[1] and (come == entering or old[0, i] < entered[come, 0])
        for part in range(_MEMORY):
            carried[j, part] = memory[i, part] if stays else 0
        carried[j, _CHANGED], carried[j, _CHANGING] = carried[j, _CHANGING], 0
        if stays:
            source[j], new[0, j], i = i, old[0, i], i + 1
        else:
            source[j], new[0, j], come = -1, entered[come, 0], come + 1


@leaf
def _code_line(
    coder: np.ndarray, data: np.ndarray, context: int, line: int, tracked: bool, old: np.ndarray,
    new: np.ndarray, source: np.ndarray, memory: np.ndarray, newest: np.ndarray,
) -> None:  # fmt: skip
    """One field of every record; where the field is `tracked`, of those that entered alone."""
    changes = np.int64(0)
    if not tracked:
        if not coder[READING]:
            for j in range(len(source)):
                if source[j] >= 0:
                    changes |= new[line, j] != old[line, np.uint64(source[j])]
        changes = code_bit(coder, data, context + _FLAGS, np.int64(_ANY_CHANGE), changes)
    for j in range(len(source)):
        if source[j] < 0:
            newest[line] += code_number(coder, data, context + _FRESH, new[line, j] - newest[line])
            new[line, j] = newest[line]
        elif not tracked:
            value = old[line, np.uint64(source[j])]
            if changes:
                # The hints: it changed last time; the field before it just did; it is 0; or below.
                slot = (memory[j, _CHANGED] >> line & 1) + 2 * (
                    memory[j, _CHANGING] >> line - 1 & 1
                )
                slot += 4 * (value == 0) + 8 * (value < 0)
                if code_bit(coder, data, context + _FLAGS, slot, np.int64(new[line, j] != value)):
                    start = _FROM_OTHER if value > 0 else _FROM_ZERO
                    value += code_number(coder, data, context + start, new[line, j] - value)
                    memory[j, _CHANGING] |= 1 << line
            new[line, j] = value
