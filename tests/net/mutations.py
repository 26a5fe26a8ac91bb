"""Seeded damage, for fuzzing the readers of bytes."""

_ODD_VALUES = (None, True, -1, 0, 1, 2**31, 2**64 - 1, -(2**63), 1e300, float("nan"), 0.3, "", "x")


def damaged(data, random):
    """The bytes, cut, grown or changed in a few places. `random` is a `random.Random`."""
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 5])):
        at = random.randrange(len(data) + 1)
        match random.randrange(8):
            case 0:
                del data[at:]
            case 1:
                data[at:at] = random.randbytes(random.randint(1, 9))
            case 2:
                data[at : at + 4] = random.choice([b"\xff" * 4, bytes(4), b"\x7f\xff\xff\xff"])
            case 3:
                data[at:] = random.randbytes(random.choice([8, 300]))
            case _ if at < len(data):
                data[at] ^= 1 << random.randrange(8)
    return bytes(data)


def twisted(data, random):
    """Plain data with one value, somewhere inside it, damaged, replaced or gone."""
    if isinstance(data, bytes) and random.random() < 0.9:
        return damaged(data, random)
    if not isinstance(data, dict | list) or not data or random.random() < 0.05:
        return random.choice([*_ODD_VALUES, [], {}, b"", [[1]], [data]])
    copy = data.copy()
    key = random.choice(list(data)) if isinstance(data, dict) else random.randrange(len(data))
    if random.random() < 0.1:
        del copy[key]
    else:
        copy[key] = twisted(data[key], random)
    return copy
