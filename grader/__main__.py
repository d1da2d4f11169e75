import os
import sys

if __name__ == "__main__":
    # `python -m` puts the current folder first, where a student's random.py would be imported as Python's own.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(os.path.abspath(__file__))):
        del sys.path[0]

    from grader.cli import main

    sys.exit(main())
