"""An adaptive binary range coder, for kernels.

Writing and reading are the same code: each function takes the value to write, ignores it when
reading, and returns the value either way. So the two ends cannot drift apart. A coder is one
int64 array: its registers, then one adaptive probability for each slot of each context.
"""

import math

import numpy as np
from numba.extending import register_jitable

from fogline.base.kernel import leaf

LOW, HIGH, CODE, AT, READING = range(5)
_REGISTERS = 8

SLOTS = 96  # in one context, which serves one kind of number or that many kinds of bit
_NONZERO, _NEGATIVE, _LONGER, _DIGITS = 0, 1, 2, 56
_MAX_DIGITS = 53
_HALF = 1 << 15  # a probability is that of a 1, out of 65,536
_SURE = 16
# A slot first learns as a running mean does, and in the end by 1/256 of each surprise.
_RATES = np.array([65536 // (seen + 2) for seen in range(255)])


def new_coder(contexts: int) -> np.ndarray:
    return np.full(_REGISTERS + contexts * SLOTS, _HALF << 8, np.int64)


def begin(coder: np.ndarray, reading: bytes | None = None) -> None:
    """Starts a payload. What the coder has learnt stays."""
    code = int.from_bytes(reading[:4].ljust(4, b"\0")) if reading else 0
    coder[: READING + 1] = 0, 0xFFFFFFFF, code, 0, reading is not None


def finish(coder: np.ndarray, data: np.ndarray) -> bytes:
    """All that was written, and one byte that pins the range when zeros follow it."""
    return data[: coder[AT]].tobytes() + bytes([(coder[LOW] >> 24) + 1])


@leaf
def bits_so_far(coder: np.ndarray) -> float:
    return 8.0 * coder[AT] + 32.0 - math.log2(coder[HIGH] - coder[LOW] + 1.0)


@leaf
def code_bit(coder: np.ndarray, data: np.ndarray, context: int, slot: int, bit: int) -> int:
    """One bit, at the odds that its slot has learnt."""
    place = np.uint64(_REGISTERS + context * SLOTS + slot)
    chance, seen = coder[place] >> 8, coder[place] & 255
    low, high, code = coder[LOW], coder[HIGH], coder[CODE]
    middle = low + ((high - low) * chance >> 16)
    if coder[READING]:
        bit = np.int64(code <= middle)
    # Masks in place of branches, which a well-coded bit would defeat half the time.
    high ^= (high ^ middle) & -bit
    low ^= (low ^ (middle + 1)) & (bit - 1)
    goal = _SURE + ((65536 - 2 * _SURE) & -bit)
    chance += (goal - chance) * _RATES[np.uint64(seen)] >> 16
    coder[place] = chance << 8 | min(seen + 1, 254)
    while (low ^ high) >> 24 == 0:
        at = coder[AT]
        if coder[READING]:
            code = code << 8 & 0xFFFFFFFF
            if at + 4 < len(data):
                code |= data[at + 4]
        elif at < len(data):
            data[at] = low >> 24
        low, high = low << 8 & 0xFFFFFFFF, (high << 8 & 0xFFFFFFFF) | 255
        coder[AT], coder[CODE] = at + 1, code
    coder[LOW], coder[HIGH] = low, high
    return bit


# Not a `leaf`: a copy inlined at each of its uses would double the time to compile.
@register_jitable(_nrt=False, forceinline=False, no_cfunc_wrapper=True, error_model="numpy")
def code_number(coder: np.ndarray, data: np.ndarray, context: int, value: int) -> int:
    """A whole number below 2**54: zero or not, its sign, how many digits, then the digits."""
    if not code_bit(coder, data, context, np.int64(_NONZERO), np.int64(value != 0)):
        return 0
    negative = code_bit(coder, data, context, np.int64(_NEGATIVE), np.int64(value < 0))
    size = abs(value)
    digits = np.int64(0)  # after the leading 1
    while digits < _MAX_DIGITS and code_bit(
        coder, data, context, _LONGER + digits, np.int64(size >> digits > 1)
    ):
        digits += 1
    found = np.int64(1)
    for digit in range(digits - 1, -1, -1):
        slot = _DIGITS + 4 * min(digits, 9) + (found if found < 4 else 0)
        found = found << 1 | code_bit(coder, data, context, slot, size >> digit & 1)
    return (found ^ -negative) + negative
