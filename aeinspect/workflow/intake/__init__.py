"""How what a reader gives gets into a project, once only, for importing and following alike."""
