"""What the program remembers between starts."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

_RECENT_COUNT = 10


def _settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "aeinspect", "aeinspect")


def recall(key: str, default: Any = None) -> Any:
    value = _settings().value(key)
    return default if value is None else value


def remember(key: str, value: Any) -> None:
    _settings().setValue(key, value)


def recent_projects() -> list[Path]:
    return [Path(line) for line in str(recall("recent", "")).split("\n") if line]


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_projects()])
    remember("recent", "\n".join(map(str, list(paths)[:_RECENT_COUNT])))
