"""Every output, each drawn from `Result` records alone."""
