import os
import sys
import unittest

from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.append(os.getcwd())  # stands in for run_autograder copying the submission beside this file
suite = unittest.defaultTestLoader.discover(os.path.join(os.path.dirname(__file__), "tests"))
with open(sys.argv[1], "w") as f:
    JSONTestRunner(visibility="visible", stream=f).run(suite)
