"""Short ways to make the usual controls and lay them out."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

# In a row or column, None is a stretch and a pair gives an item its share of the room.
Item = QWidget | QLayout | str | None | tuple[QWidget | QLayout, int]


class Text(QLabel):
    """Plain text, whatever the user typed into it. `kind` is a style from the theme."""

    def __init__(self, text: str = "", kind: str = "", wrap: bool = True) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self._restyle(kind)

    def _restyle(self, kind: str) -> None:
        self.setProperty("kind", kind)
        self.setMargin(4 * (kind in ("good", "warning", "bad")))
        self.style().polish(self)

    def say(self, text: str, kind: str | None = None) -> None:
        """Hidden while there is nothing to say."""
        self.setText(text)
        self.setHidden(not text)
        if kind is not None and kind != self.property("kind"):
            self._restyle(kind)


class Choice(QComboBox):
    """Values shown by their titles. `on_change` hears only of the user's choices."""

    def __init__(
        self, titles: Mapping[Any, str], on_change: Callable[[Any], object] | None = None, tip: str = ""
    ) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(titles)
        if on_change:
            self.currentIndexChanged.connect(lambda _: on_change(self.value))

    def offer(self, titles: Mapping[Any, str], colours: Mapping[Any, str] | None = None) -> None:
        """Keeps the chosen value where it is still offered."""
        offered = (dict(titles), colours)
        if offered == getattr(self, "_offered", None):
            return
        self._offered, chosen = offered, self.value
        with QSignalBlocker(self):
            self.clear()
            self._values = list(titles)
            for value, title in titles.items():
                self.addItem(swatch(colours[value]) if colours else QIcon(), title)
        self.show_value(chosen)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def show_value(self, value: Any) -> None:
        if value in self._values:
            with QSignalBlocker(self):
                self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: Any) -> None:
        # Scrolling a form must not change the settings that pass under the pointer.
        event.ignore()


def swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(colour))
    return QIcon(square)


def literal(text: str) -> str:
    """For buttons, menus and tabs, which take an ampersand as a shortcut."""
    return text.replace("&", "&&")


def button(text: str, on_click: Callable[[], object], tip: str = "", kind: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.setProperty("kind", kind)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: on_click())
    return made


def toggle(text: str, on_change: Callable[[bool], object], tip: str = "") -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip)
    made.setCheckable(True)
    made.toggled.connect(on_change)
    return made


def check(
    text: str, on_change: Callable[[bool], object] | None = None, tip: str = "", on: bool = False
) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip)
    made.setChecked(on)
    if on_change:
        made.clicked.connect(lambda: on_change(made.isChecked()))
    return made


def menu_button(text: str, fill: Callable[[QMenu], object], tip: str = "") -> QToolButton:
    """Its menu is filled afresh each time it opens."""
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(refilled(QMenu(made), fill))
    return made


def refilled(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def _filled(layout: QBoxLayout, items: Iterable[Item], margin: int) -> Any:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(Text(part, wrap=False) if isinstance(part, str) else part, share)
    return layout


def row(*items: Item, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin)


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setVerticalSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, control in fields.items():
        layout.addRow(Text(title, wrap=False), control)
    return layout


def align_forms(*forms: QFormLayout) -> None:
    items = [
        each.itemAt(line, QFormLayout.ItemRole.LabelRole) for each in forms for line in range(each.rowCount())
    ]
    titles = [title for item in items if item and (title := item.widget())]
    for title in titles:
        title.setMinimumWidth(max(each.sizeHint().width() for each in titles))


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(holding(layout))
    return area


def shrinkable(widget: QWidget) -> Any:
    """A widget whose text must not decide how wide its panel is."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, widget.sizePolicy().verticalPolicy())
    return widget


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
