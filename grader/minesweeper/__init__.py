"""Boards, expected values and the mistakes of this game. Only specs import it."""
