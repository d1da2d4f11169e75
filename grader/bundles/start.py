"""Starts the checker of a bundle: `python -E -S start.py MODULE ARGUMENT...`.

A bundle has this file at the top of its checker's folder. -E and -S keep out PYTHONPATH and all
installed packages, so the checker runs on the standard library and on what the bundle carries.
Only the `packages` that a spec allows students are looked for on the computer.
"""

import importlib
import os
import site
import sys
import zlib

FOLDER = os.path.dirname(os.path.abspath(__file__))
PYTHON_TAG = f".{sys.implementation.cache_tag}"  # as in the name of a bytecode file

# The process that runs student code never writes bytecode, so its modules are compiled for it.
WORKER_FOLDERS = ("grader/sandbox", "site-packages/landlockpy", "site-packages/seccompy")


def main() -> int:
    """Runs the module's `main` with the arguments, and gives its exit status."""
    if FOLDER not in sys.path:  # an editor runs the answer key in its own Python
        sys.path.insert(0, FOLDER)
    sys.path.append(os.path.join(FOLDER, "site-packages"))
    prepare_bytecode()
    module = importlib.import_module(sys.argv[1])
    return int(module.main(sys.argv[2:]))


def open_installed_packages() -> None:
    """Puts them last on the path, so that none takes the place of one that the bundle carries."""
    if not sys.flags.no_site:
        return
    for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep):
        if folder:
            sys.path.append(os.path.abspath(folder))
    site.main()


def prepare_bytecode() -> None:
    """Makes sure that bytecode is kept between runs, and that it is this bundle's own."""
    with open(os.path.join(FOLDER, "checksums.json"), "rb") as checksums:
        version = f"{zlib.crc32(checksums.read() + os.fsencode(FOLDER)):08x}"
    marker = os.path.join(FOLDER, "__pycache__", f"ready-{version}{PYTHON_TAG}")
    if os.path.exists(marker):
        return
    try:
        os.makedirs(os.path.dirname(marker), exist_ok=True)
        remove_bytecode()
        with open(marker, "w"):
            pass
    except OSError:  # the folder is read-only
        sys.pycache_prefix = os.path.join(os.path.expanduser("~"), ".cache", "minekit", version)
    else:
        compile_worker()


def remove_bytecode() -> None:
    """Python trusts bytecode by a file's time and size, and a newer zip may change neither."""
    for folder, _, names in os.walk(FOLDER):
        if os.path.basename(folder) != "__pycache__":
            continue
        for name in names:
            if PYTHON_TAG in name:
                os.remove(os.path.join(folder, name))


def compile_worker() -> None:
    """Writes the bytecode of the worker's modules."""
    import compileall  # only the first run pays for this import

    for folder in WORKER_FOLDERS:
        compileall.compile_dir(os.path.join(FOLDER, folder), quiet=2)


if __name__ == "__main__":
    sys.exit(main())
