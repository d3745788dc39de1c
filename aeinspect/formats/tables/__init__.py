"""Tables as people type and save them: finding the headings, and reading numbers, units and times."""
