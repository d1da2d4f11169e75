"""An ordinary unittest file. It knows nothing of the kit."""

import unittest

from gradescope_utils.autograder_utils.decorators import visibility, weight
from names import initials, surname_first


class TestInitials(unittest.TestCase):
    def test_two_names(self):
        self.assertEqual(initials("Ada Lovelace"), "A.L.")

    def test_three_names(self):
        self.assertEqual(initials("Grace Brewster Hopper"), "G.B.H.")

    @weight(2)
    def test_small_letters_become_capitals(self):
        self.assertEqual(initials("alan turing"), "A.T.")


class TestSurnameFirst(unittest.TestCase):
    def test_surname_comes_first(self):
        self.assertEqual(surname_first("Ada Lovelace"), "Lovelace, Ada")

    def test_an_empty_name_is_refused(self):
        with self.assertRaises(ValueError):
            surname_first("")

    @weight(2)
    @visibility("after_published")
    def test_middle_names_stay_with_the_first(self):
        self.assertEqual(surname_first("Edsger Wybe Dijkstra"), "Dijkstra, Edsger Wybe")
