"""Using the real window as a person does: by clicks, drags and keys."""

import time

import shiboken6
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QMessageBox

from aeinspect.ui.app import application
from aeinspect.ui.main_window import MainWindow
from aeinspect.ui.tour import settle

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
# A 1366 x 768 screen, less a title bar and a task bar.
SIZE = (1366, 700)


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


class Driver:
    def __init__(self):
        application()
        self.window = MainWindow()
        self.window.resize(*SIZE)
        self.window.show()

    @property
    def session(self):
        return self.window.session

    @property
    def state(self):
        return self.session.state

    def settle(self):
        settle(self.window)

    def until(self, condition, timeout_s=120):
        deadline = time.monotonic() + timeout_s
        while not (result := condition()):
            assert time.monotonic() < deadline, f"still waiting; messages: {self.messages()}"
            pause(0.005)
        return result

    def open(self, path, **options):
        self.window.opening.open_project(path, **options)
        self.settle()

    def panel(self, title):
        panel = self.window.page.show_panel(title)
        self.settle()
        return panel

    def dialog(self):
        return self.until(lambda: next((d for d in self.window.findChildren(QDialog) if d.isVisible()), None))

    def messages(self):
        """Read and dismiss every message box."""
        boxes = [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        texts = [box.text() + box.detailedText() for box in boxes]
        for box in boxes:
            box.accept()
        return texts

    def click(self, parent, text=None, wait=True):
        """A widget, or its button with this text."""
        buttons = [
            each for each in parent.findChildren(QAbstractButton) if each.text() == text and each.isVisible()
        ]
        target = parent if text is None else buttons[0]
        assert target.isEnabled() and target.isVisible()
        QTest.mouseClick(target, LEFT, pos=QPoint(8, target.height() // 2))
        if wait:
            self.settle()

    def menu(self, owner, *texts):
        """From the menu bar, or from the menu of a panel's button with the first text."""
        if owner is self.window:
            menu = owner.menuBar()
        else:
            menu = next(
                each for each in owner.findChildren(QAbstractButton) if each.text() == texts[0]
            ).menu()
            texts = texts[1:]
        for text in texts:
            if hasattr(menu, "aboutToShow"):
                menu.aboutToShow.emit()
            action = next(each for each in menu.actions() if each.text().replace("&", "").startswith(text))
            assert action.isEnabled()
            menu = next(
                (child for child in menu.children() if getattr(child, "menuAction", int)() == action), None
            )
        action.trigger()
        self.settle()

    def choose(self, choice, title):
        index = choice.findText(title, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        choice.setCurrentIndex(index)
        self.settle()

    def type(self, field, text, enter=True):
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        field.insert(text)
        field.setModified(True)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
            self.settle()

    def keys(self, sequence):
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        QTest.keySequence(QApplication.focusWidget() or self.window, sequence)
        self.settle()

    def click_cell(self, table, row, column=0, modifier=PLAIN):
        index = table.model().index(row, column)
        table.scrollTo(index)
        QTest.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(index).center())
        self.settle()

    def edit_cell(self, table, row, column, text):
        index = table.model().index(row, column)
        table.edit(index)
        editor = table.indexWidget(index)
        editor.setText(text)
        editor.setModified(True)
        QTest.keyClick(editor, Qt.Key.Key_Return)
        self.settle()

    @staticmethod
    def pixel(plot, x, y):
        return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

    def click_plot(self, plot, x, y, modifier=PLAIN):
        QTest.mouseClick(plot.viewport(), LEFT, modifier, self.pixel(plot, x, y))
        self.settle()

    def drag(self, plot, *places, modifier=PLAIN):
        """Through these places, in the plot's own units."""
        first, *others = (self.pixel(plot, *place) for place in places)
        QTest.mouseMove(plot.viewport(), first)
        QTest.mousePress(plot.viewport(), LEFT, modifier, first)
        for at in ((first + others[0]) / 2, *others):
            # pyqtgraph ignores moves that come more than 100 times a second.
            pause(0.015)
            _move(plot, at, modifier)
        QTest.mouseRelease(plot.viewport(), LEFT, modifier, others[-1])
        self.settle()

    def close(self):
        if shiboken6.isValid(self.window):
            self.window.close()
            self.window.deleteLater()
            pause(0.01)


def _move(plot, at, modifier):
    move = QMouseEvent(
        QMouseEvent.Type.MouseMove,
        at,
        plot.viewport().mapToGlobal(at),
        Qt.MouseButton.NoButton,
        LEFT,
        modifier,
    )
    QApplication.sendEvent(plot.viewport(), move)


def cells(table):
    return [
        [table.cells.cell_at(row, column).text for column in range(len(table.cells.headings))]
        for row in range(table.cells.row_count)
    ]
