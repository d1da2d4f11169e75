"""Small edits to a student's code. One that makes the code right shows where and what the slip is.

Each module has rules. A rule looks at one node, and yields the edits that are worth trying there.
"""
