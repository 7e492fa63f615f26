"""Numba's cache of machine code on disk, with two of its gaps closed."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

_PACKAGE = Path(__file__).parents[1]
_INLINABLE = ("jit.py", "core/*.py", "backends/**/*.py", "formulations/**/*.py")
_SOURCES = sorted(path for pattern in _INLINABLE for path in _PACKAGE.glob(pattern))
SOURCE_STAMP = sha256(b"".join(path.read_bytes() for path in _SOURCES if path.is_file())).digest()


class MachineCodeCache(FunctionCache):
    """Compiles again when an inlined function changes, or when a cache file cannot be used."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        index = self._cache_file  # Numba stamps it with the kernel's own file alone
        index._source_stamp = index._source_stamp, SOURCE_STAMP

    def load_overload(self, *arguments: Any) -> Any:
        return self._or_forget(super().load_overload, *arguments)

    def save_overload(self, *arguments: Any) -> None:
        self._or_forget(super().save_overload, *arguments)

    def _or_forget(self, method: Any, *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception:  # a full disk, or whatever unpickling a damaged file raises
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()  # it may name old or broken code
            return None
