"""Small widgets and helpers that panels and dialogs are built from."""
