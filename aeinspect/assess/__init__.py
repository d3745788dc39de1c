"""From located, classified hits to rates, clusters, leaks, a grade and a verdict on the test."""
