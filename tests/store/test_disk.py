import errno
import os
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from aeinspect.store.disk import Disk, sync_folder


def failing_with(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_locked_file_has_one_writer_and_can_still_be_copied(tmp_path):
    path = tmp_path / "survey.h5"
    path.write_bytes(b"survey")
    with closing(Disk(path, "r+b")) as second:
        with closing(Disk(path, "r+b")) as first:
            assert first.try_lock()
            assert not second.try_lock()
            assert path.read_bytes() == b"survey"
        assert second.try_lock()


def test_a_mac_on_a_share_falls_back_to_a_plain_sync_but_reports_a_failing_drive(tmp_path, monkeypatch):
    synced, fcntl = [], SimpleNamespace(F_FULLFSYNC=51, fcntl=failing_with(errno.ENOTSUP))
    with closing(Disk(tmp_path / "survey.h5", "wb")) as disk, monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setitem(sys.modules, "fcntl", fcntl)
        patch.setattr(os, "fsync", synced.append)
        disk.sync()
        fcntl.fcntl = failing_with(errno.EIO)
        with pytest.raises(OSError, match=os.strerror(errno.EIO)):
            disk.sync()
    assert len(synced) == 1


if os.name != "nt":

    def test_a_folder_that_cannot_be_synced_is_no_fault_but_a_failing_drive_is(tmp_path, monkeypatch):
        monkeypatch.setattr(os, "fsync", failing_with(errno.EINVAL))
        sync_folder(tmp_path)
        monkeypatch.setattr(os, "fsync", failing_with(errno.EIO))
        with pytest.raises(OSError, match=os.strerror(errno.EIO)):
            sync_folder(tmp_path)
