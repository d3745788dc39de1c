"""Dataclasses as JSON text plus plain arrays, so that opening a project runs no code from it."""

import json
from dataclasses import dataclass
from typing import Any

import h5py
import msgspec
import numpy as np

from aeinspect.survey.arrays import Array

_ARRAY_KEY = "$array"


@dataclass(frozen=True)
class Record:
    """In `text`, `{"$array": name}` stands for `arrays[name]`."""

    text: str
    arrays: dict[str, Array]


def encode(value: Any) -> Record:
    found: list[Array] = []
    arrays: dict[str, Array] = {}

    def set_aside(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if not isinstance(item, np.ndarray) or item.dtype.kind not in "biuf":
            raise TypeError(f"a project holds no {type(item).__name__} but numeric arrays")
        found.append(item)
        return {_ARRAY_KEY: len(found) - 1}

    def name_arrays(node: Any, path: str) -> Any:
        if isinstance(node, dict):
            if isinstance(node.get(_ARRAY_KEY), int):
                name = f"{len(arrays)}{path}".replace("/", "_")
                arrays[name] = found[node[_ARRAY_KEY]]
                return {_ARRAY_KEY: name}
            return {key: name_arrays(child, f"{path}.{key}") for key, child in node.items()}
        return [name_arrays(child, path) for child in node] if isinstance(node, list | tuple) else node

    plain = msgspec.to_builtins(value, enc_hook=set_aside, str_keys=True)
    return Record(json.dumps(name_arrays(plain, "") if found else plain), arrays)


def decode(record: Record, value_type: Any) -> Any:
    def restore(node: dict[str, Any]) -> Any:
        name = node.get(_ARRAY_KEY)
        return record.arrays[name] if isinstance(name, str) and name in record.arrays else node

    return msgspec.convert(json.loads(record.text, object_hook=restore), value_type, str_keys=True)


def read_records(h5: h5py.File) -> dict[str, Record]:
    return {
        name: Record(
            group["json"][()].decode(), {key: data[...] for key, data in group.items() if key != "json"}
        )
        for name, group in h5["records"].items()
    }


def write_record(h5: h5py.File, name: str, record: Record, previous: Record | None) -> None:
    """Arrays that `previous` already holds are linked, not written again."""
    records = h5["records"]
    stored = {id(array): key for key, array in previous.arrays.items()} if previous else {}
    group = records.create_group(None)
    group["json"] = np.bytes_(record.text)
    for key, array in record.arrays.items():
        group[key] = records[name][stored[id(array)]] if id(array) in stored else array
    if name in records:
        del records[name]
    records[name] = group
