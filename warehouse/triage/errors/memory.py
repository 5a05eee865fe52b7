"""Reads the figures in PyTorch's out-of-memory message, which often show why the allocation failed."""

import re

_MESSAGE_BYTES = 700
_UNITS = {b"bytes": 1, b"KiB": 1 << 10, b"MiB": 1 << 20, b"GiB": 1 << 30, b"TiB": 1 << 40}


def _figure(*wordings: str) -> re.Pattern[bytes]:
    size = r"\b(\d{1,12}(?:\.\d{1,3})?) (bytes|[KMGT]iB)"
    return re.compile("|".join(wordings).replace("SIZE", size).replace(" ", r"\s+").encode())


_REQUESTED = _figure("Tried to allocate SIZE")
_CAPACITY = _figure("SIZE total capacity", "total capaci?ty of SIZE")
_FREE = _figure("SIZE (?:is )?free")
_ALLOCATED = _figure("SIZE (?:already|is) allocated")
_RESERVED = _figure("SIZE reserved in total")
_UNUSED = _figure("SIZE cached", "SIZE is reserved by PyTorch but unallocated")


def memory_cause(data: bytes, start: int) -> str | None:
    """The cause that the figures of the message at `start` prove, if any."""
    message = data[start : start + _MESSAGE_BYTES]
    asked_at = message.find(b"Tried to allocate", 0, 60)
    if asked_at < 0:
        return None
    message = b"Tried" + message[asked_at + len(b"Tried") :].partition(b"Tried")[0]
    requested, capacity, free, allocated = (_read(f, message) for f in (_REQUESTED, _CAPACITY, _FREE, _ALLOCATED))
    if requested is None or not capacity:
        return None
    if requested > capacity:
        return "request_exceeds_gpu"
    reserved, unused = _read(_RESERVED, message), _read(_UNUSED, message)
    if free is None or allocated is None:
        return None
    if unused is None:
        if reserved is None:
            return None
        unused = reserved - allocated
    # Newer messages list the processes on the GPU. With no second one named, it takes more to prove that there is
    # one. The CUDA context alone takes up to about 2 GiB that PyTorch's figures leave out.
    share = 1 / 5 if message.count(b"memory in use") > 1 else 1 / 2
    if capacity - free - allocated - unused > max(capacity * share, 2 << 30):
        return "memory_held_elsewhere"
    return "fragmentation" if unused > max(requested, capacity / 5) else None


def _read(figure: re.Pattern[bytes], message: bytes) -> float | None:
    if found := figure.search(message):
        number, unit = filter(None, found.groups())
        return float(number) * _UNITS[unit]
    return None
