"""A synthetic survey that keeps its truth: `Simulation(Scenario(...))`."""
