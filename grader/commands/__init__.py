"""One module for each command. Each has `run(options)`, which returns the exit status."""
