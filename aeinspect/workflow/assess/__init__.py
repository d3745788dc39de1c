"""The assessment of a survey: what counts, what it shows, and how far the test can be trusted."""
