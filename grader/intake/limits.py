"""How much one submission may hold. docs/security.md states the same figures."""

MB = 2**20

MAX_SOURCE_BYTES = MB // 4  # one Python file
MAX_CODE_BYTES = 2 * MB  # all Python files together
MAX_ARCHIVE_BYTES = 50 * MB  # a zip as it is, and what it unpacks to, inner zips included
MAX_ARCHIVE_ENTRIES = 20_000  # clutter included, since a zip's whole index is read
MAX_FILES = 2000  # and folders, without clutter
MAX_FOLDER_DEPTH = 20
MAX_NAME_LENGTH = 255
MAX_ARCHIVE_DEPTH = 3  # zips within zips


class Refused(Exception):
    """Something cannot be opened. The message completes "it ..." and is for the student."""
