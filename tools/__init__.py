"""What makes the generated files of the repository. None of it is installed."""
