import re

import pytest


def answers_in(printed):
    """Every answer that was printed. Printing all that might be right must earn nothing."""
    return re.findall(r"That is (\S+) F", printed)


@pytest.mark.parametrize(
    "celsius, fahrenheit", [("0", "32.0"), ("100", "212.0"), ("-40", "-40.0"), ("36.6", "97.9")]
)
def test_converts(program, celsius, fahrenheit):
    """Converts to Fahrenheit, with one decimal"""
    printed = program.run(typed=[celsius]).printed
    assert f"That is {fahrenheit} F" in printed
    assert answers_in(printed) == [fahrenheit], "Print one answer."


@pytest.mark.parametrize("too_cold", [[], ["-274"], ["-300", "-273.2"]])
def test_asks_again(program, too_cold):
    """Asks again while the temperature is below absolute zero"""
    printed = program.run(typed=[*too_cold, "-273.15"]).printed
    assert printed.count("Too cold") == len(too_cold), 'Say "Too cold" once for each such number.'
    assert "That is -459.7 F" in printed
    assert answers_in(printed) == ["-459.7"], "Print one answer."
