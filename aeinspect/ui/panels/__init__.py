"""One module a panel. Panels share the session and never call each other."""
