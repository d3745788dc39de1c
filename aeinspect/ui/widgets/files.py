"""File dialogs that start in the folder last used."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from aeinspect.ui import settings

PROJECTS = "aeinspect projects (*.h5)"
RECORDINGS = "Recordings (*.dta *.pridb *.tradb *.txt *.csv *.xlsx *.wav *.npy *.h5);;All files (*)"
TABLES = "Tables (*.csv *.xlsx *.txt);;All files (*)"
TABLE_OUTPUT = "CSV (*.csv);;Excel workbook (*.xlsx)"


def _ask(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, kinds: str = "", name: str = ""
) -> list[Path]:
    dialog = QFileDialog(parent, title, str(settings.recall("folder", Path.home())), kinds)
    dialog.setFileMode(mode)
    if mode == QFileDialog.FileMode.AnyFile:

        def take_suffix(kind: str) -> None:
            dialog.setDefaultSuffix(re.findall(r"\*\.(\w+)", kind)[0])

        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(re.sub(r'[\\/:*?"<>|]', " ", name))
        dialog.filterSelected.connect(take_suffix)
        take_suffix(kinds)
    paths = [Path(chosen) for chosen in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        settings.remember("folder", str(paths[0].parent))
    return paths


def choose_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    return _ask(parent, title, QFileDialog.FileMode.ExistingFiles, kinds)


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    return next(iter(_ask(parent, title, QFileDialog.FileMode.ExistingFile, kinds)), None)


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(parent, title, QFileDialog.FileMode.Directory)), None)


def choose_output(parent: QWidget, title: str, kinds: str, name: str) -> Path | None:
    """`name` has no suffix: that comes from the kind chosen."""
    return next(iter(_ask(parent, title, QFileDialog.FileMode.AnyFile, kinds, name)), None)
