"""What passes between a check and the worker: objects, exceptions and copies of values."""
