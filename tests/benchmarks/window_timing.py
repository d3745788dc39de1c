"""Timing the real window. The benchmarks run it in a process of its own, for a true start and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time

import psutil
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from aeinspect.ui.app import share_interpreter
from tests.ui.driver import Driver


def in_own_process(module, *words):
    """What the module's `report` calls gave, as one dict."""
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *map(str, words)]
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "LAUNCHED_AT": str(time.time())}
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {name: value for line in printed.splitlines() for name, value in json.loads(line).items()}


def report(**figures):
    print(json.dumps(figures), flush=True)


class TimedDriver(Driver):
    """Keeps the longest time for which the window could not answer, and the most memory used."""

    def __init__(self):
        self._settings = tempfile.TemporaryDirectory()
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, self._settings.name)
        super().__init__()
        share_interpreter(self.window)
        QApplication.processEvents()
        self.started_s = time.time() - float(os.environ.get("LAUNCHED_AT", time.time()))
        self.blocks_s, self.peak_mb, self._beat_at, self._process = (
            [],
            0.0,
            time.perf_counter(),
            psutil.Process(),
        )
        self._heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(self._beat)
        self._heart.start()

    def _beat(self):
        now = time.perf_counter()
        if now - self._beat_at > 0.03:
            self.blocks_s.append(now - self._beat_at)
        self._beat_at, self.peak_mb = now, max(self.peak_mb, self.memory_mb)

    @property
    def memory_mb(self):
        return self._process.memory_info().rss / 1e6

    def seconds(self, act, is_done=None):
        """Until everything that the act set going has been worked out and painted."""
        began = time.perf_counter()
        act()
        quiet = 0
        while quiet < 2:
            assert time.perf_counter() < began + 120, self.messages()
            QApplication.processEvents()
            done = (
                is_done() if is_done else self.window.background.is_idle and self.session.background.is_idle
            )
            quiet = quiet + 1 if done else 0
            time.sleep(0 if done else 0.001)
        return time.perf_counter() - began

    def median_seconds(self, acts):
        times = sorted(self.seconds(act) for act in acts)
        self.settle()
        return times[len(times) // 2]

    def frames_a_second(self, plot, frames=30):
        """Panning and zooming as the mouse does, with every linked plot repainted each time."""

        def move(frame):
            plot.box.scaleBy(x=0.98 if frame % 2 else 1.01)
            plot.box.translateBy(x=plot.box.viewRect().width() / 200)
            plot.box.sigRangeChangedManually.emit(plot.box.state["mouseEnabled"])

        seconds = sum(self.seconds(lambda frame=frame: move(frame)) for frame in range(frames))
        plot.show_everything()
        self.settle()
        return frames / seconds
