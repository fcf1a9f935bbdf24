"""Spaces for plain Python values, which Gymnasium's own do not hold."""

import multiprocessing
import string
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.spaces.utils import is_space_dtype_shape_equiv
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

_SAMPLE_CHARACTERS = list(string.ascii_letters + string.digits + string.punctuation + " ")
_SAMPLE_LENGTH = 80
_SLOT_BYTES = 1 << 20
_LENGTH_BYTES = 4


class AnyText(spaces.Space[str]):
    """Every string. Gymnasium's Text needs a list of its characters and a longest length."""

    def __init__(self) -> None:
        super().__init__(dtype=str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is not None or probability is not None:
            raise ValueError("text is sampled without a mask or probabilities; leave them out")
        return "".join(self.np_random.choice(_SAMPLE_CHARACTERS, self.np_random.integers(1, _SAMPLE_LENGTH)))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)

    def __repr__(self) -> str:
        return "AnyText()"


class Number(spaces.Box):
    """A Box of one number that takes a Python float without a warning."""

    def __init__(self, low: float, high: float) -> None:
        super().__init__(low, high, shape=(), dtype=np.float64)

    def contains(self, x: Any) -> bool:
        return super().contains(np.asarray(x) if isinstance(x, int | float) else x)


def _slot(memory: Any, index: int) -> memoryview:
    return memoryview(memory).cast("B")[index * _SLOT_BYTES : (index + 1) * _SLOT_BYTES]


class _SharedTexts(Sequence[str]):
    """The texts now in shared memory.

    AsyncVectorEnv reads its memory once, before any reset, and then hands out deep copies of what it read. A tuple of
    strings, which is what Gymnasium's Text gives it, would never change.
    """

    def __init__(self, memory: Any, count: int) -> None:
        self._memory = memory
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return map(self._read, range(self._count))

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index] if isinstance(index, slice) else self._read(range(self._count)[index])

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)

    def _read(self, index: int) -> str:
        slot = _slot(self._memory, index)
        length = int.from_bytes(slot[:_LENGTH_BYTES], "little")
        return str(slot[_LENGTH_BYTES : _LENGTH_BYTES + length], "utf-8", "surrogatepass")


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * _SLOT_BYTES)


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(shared_memory, n)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    text = value.encode("utf-8", "surrogatepass")
    if _LENGTH_BYTES + len(text) > _SLOT_BYTES:
        raise ValueError(
            f"a text of {len(text)} bytes does not fit its 1 MiB of shared memory; "
            "give AsyncVectorEnv shared_memory=False"
        )
    _slot(shared_memory, index)[: _LENGTH_BYTES + len(text)] = len(text).to_bytes(_LENGTH_BYTES, "little") + text


@is_space_dtype_shape_equiv.register(AnyText)
def _equivalent(space: AnyText, other: object) -> bool:
    return space == other
