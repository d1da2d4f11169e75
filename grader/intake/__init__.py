"""Finds, unpacks and decodes one submission."""
