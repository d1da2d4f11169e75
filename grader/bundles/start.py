"""Starts the checker of a bundle: `python -E -S start.py MODULE ARGUMENT...`.

A bundle has this file at the top of its checker's folder. -E and -S keep out PYTHONPATH and all
installed packages, so the checker runs on the standard library and on what the bundle carries.
Only the `packages` that a spec allows students are looked for on the computer.
"""

import importlib
import os
import site
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def main() -> int:
    """Runs the module's `main` with the arguments, and gives its exit status."""
    if FOLDER not in sys.path:  # an editor runs the answer key in its own Python
        sys.path.insert(0, FOLDER)
    sys.path.append(os.path.join(FOLDER, "site-packages"))
    try:
        os.makedirs(os.path.join(FOLDER, "__pycache__"), exist_ok=True)
        os.utime(os.path.join(FOLDER, "__pycache__"))
    except OSError:  # the folder is read-only, so its bytecode is kept elsewhere
        sys.pycache_prefix = os.path.join(os.path.expanduser("~"), ".cache", "minekit")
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


if __name__ == "__main__":
    sys.exit(main())
