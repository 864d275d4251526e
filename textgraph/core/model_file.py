"""The model file: safetensors arrays under a JSON header. docs/formats.md describes it.

Opening a file runs none of its author's code: it can only name subclasses of `Stored` and give them data.
"""

import json
import sys
import zlib
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialise
lazy from scipy import sparse

from textgraph.core.arrays import Array, Sparse
from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike, replacing

# A stored vocabulary means something only under the tokeniser and hash that made it.
VERSIONS = {"format": 1, "tokeniser": 1, "hash": 1}
_HEADER_KEY = "textgraph"
_SIGNATURE = b'{"__metadata__":{"%s":' % _HEADER_KEY.encode()
_DAMAGE = SafetensorError, LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError


class Stored:
    """An object whose public attributes can be saved. Class and attribute names are part of the format."""

    _classes: ClassVar[dict[str, type[Stored]]] = {}

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("textgraph."):
            cls._classes[cls.__name__] = cls

    def save(self, path: PathLike) -> None:
        """Write one file. If that fails, an earlier file at `path` stays whole."""
        arrays: dict[str, Array] = {}
        model = _encode(self, "model", arrays)
        header = {"versions": VERSIONS, "checksum": _checksum(model, arrays), "model": model}
        data = serialise(arrays, {_HEADER_KEY: json.dumps(header)})
        with replacing(path) as file:
            file.write(data)

    @classmethod
    def is_stored_in(cls, path: PathLike) -> bool:
        """Whether the file is a model of this kind, or the remains of a model."""
        if not _has_signature(path):
            return False
        try:
            with safe_open(path, "numpy") as file:
                return bool(json.loads(file.metadata()[_HEADER_KEY])["model"]["class"] == cls.__name__)
        except _DAMAGE:
            return True

    @classmethod
    def load(cls, path: PathLike) -> Self:
        require(_has_signature(path), f"{path}: not a textgraph model; give a file that `train` wrote")
        try:
            model = _read(path, cls.__name__)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"{path}: the model is cut off or damaged; copy or train it again") from error
        require(isinstance(model, cls), f"{path}: holds a {type(model).__name__}, not a {cls.__name__}")
        return model  # type: ignore[no-any-return]


def _has_signature(path: PathLike) -> bool:
    with Path(path).open("rb") as file:
        return file.read(8 + len(_SIGNATURE))[8:] == _SIGNATURE


def _read(path: PathLike, wanted: str) -> Any:
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()[_HEADER_KEY])
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    require(
        all(header["versions"][part] <= version for part, version in VERSIONS.items()),
        f"{path}: written by a later version of textgraph; upgrade to open it",
    )
    if header["checksum"] != _checksum(header["model"], arrays):
        raise ValueError("the checksum differs")
    kind = header["model"]["class"]
    require(_class_named(kind), f"{path}: holds a {kind}, not a {wanted}")
    return _decode(header["model"], arrays)


def _class_named(name: str) -> type[Stored] | None:
    """A class is known once its module has been imported, which the package does for its public names."""
    if name not in Stored._classes and name in (package := sys.modules["textgraph"]).__all__:
        getattr(package, name)
    return Stored._classes.get(name)


def _checksum(model: object, arrays: dict[str, Array]) -> int:
    checksum = zlib.crc32(json.dumps(model).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum


def _encode(value: object, name: str, arrays: dict[str, Array]) -> object:
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray() if value.dtype.kind in "biuf":
            arrays[name] = np.asarray(value, order="C")
            return {"array": name}
        case np.ndarray() if value.dtype.kind in "UOT":
            return {"objects": _encode(value.tolist(), name, arrays)}
        case _ if getattr(value, "format", None) == "csr":
            parts = (getattr(value, part) for part in ("data", "indices", "indptr", "shape"))
            return {"sparse": _encode(tuple(parts), name, arrays)}
        case list() if all(isinstance(item, str) for item in value):
            arrays[name] = np.frombuffer(json.dumps(value).encode(), np.uint8)
            return {"strings": name}
        case list() | tuple():
            items = [_encode(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
            return {"list" if isinstance(value, list) else "tuple": items}
        case dict():
            return {"dict": _encode(list(value.items()), name, arrays)}
        case Stored() if Stored._classes.get(type(value).__name__) is type(value):
            state = {
                key: _encode(item, f"{name}.{key}", arrays)
                for key, item in vars(value).items()
                if not key.startswith("_")
            }
            return {"class": type(value).__name__, "state": state}
    raise InputError(f"{name} is a {type(value).__name__}; a model file holds only data, never code")


def _decode(node: object, arrays: dict[str, Array]) -> Any:
    """Only what `_encode` can write. Each array is used once, so a small file cannot unfold to a huge one."""
    match node:
        case None | bool() | int() | float() | str():
            return node
        case {"array": name} if arrays[name].dtype.kind in "biuf":
            return arrays.pop(name)
        case {"objects": items}:
            return np.array(_decode(items, arrays))
        case {"strings": name}:
            strings = json.loads(arrays.pop(name).tobytes())
            if isinstance(strings, list) and set(map(type, strings)) <= {str}:
                return strings
        case {"sparse": parts}:
            return _sparse(*_decode(parts, arrays))
        case {"list": items}:
            return [_decode(item, arrays) for item in items]
        case {"tuple": items}:
            return tuple(_decode(item, arrays) for item in items)
        case {"dict": items}:
            return dict(_decode(items, arrays))
        case {"class": name, "state": state}:
            stored = object.__new__(_class_named(name) or Stored._classes[name])
            vars(stored).update((key, _decode(item, arrays)) for key, item in state.items())
            # A private attribute may record that a check was made, and a method may be one.
            if not any(key.startswith("_") or callable(getattr(type(stored), key, None)) for key in state):
                return stored
    raise ValueError("no model has such a part")


def _sparse(data: Array, indices: Array, indptr: Array, shape: tuple[int, int]) -> Sparse:
    """scipy's compiled code trusts the indices, and its own check skips a matrix that claims to be empty."""
    if {indices.dtype.kind, indptr.dtype.kind} != {"i"} or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("the rows are out of order")
    matrix = sparse.csr_array((data, indices, indptr), shape=shape)
    matrix.check_format()
    return matrix
