"""The process that runs student code. It holds no expected answer.

`confining` is what that code cannot do, `world` is what it finds around it, and `tracing` follows
it. `server` answers the judge with these, and `testing` runs the instructor's tests.
"""
