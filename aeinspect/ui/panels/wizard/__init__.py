"""The training wizard, one module a page."""

from aeinspect.ui.panels.wizard.wizard import WizardPanel

__all__ = ["WizardPanel"]
