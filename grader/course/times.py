"""Reads the times that instructors type and that an LMS prints."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

_EXAMPLE = "2026-03-06T23:59-05:00 or 2026-03-06 23:59 America/New_York"
_TYPED = re.compile(
    r"(?P<year>[1-9]\d{3})-?(?P<month>\d\d)-?(?P<day>\d\d)[T ] ?"
    r"(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<half>[AP]M\b)? ?"
    r"(?P<offset>Z\b|[+-]\d\d(?::?[0-5]\d)?)? ?\[?(?P<zone>[A-Z][\w/+-]*)?\]?",
    re.IGNORECASE,
)

# 03/06/2026 is missing on purpose: it is March in one country and June in the next.
_PRINTED_DATES = (
    r"\b(?P<day>\d\d?)(?:\.|er|st|nd|rd|th)? (?:de |d['’])?(?P<month>[a-z]+)\.?,? (?:del? )?"
    r"(?P<year>\d{4})",  # 6 March 2026, 6. März 2026, 6 de marzo de 2026
    r"\b(?P<month>[a-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",  # March 6, 2026
    r"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",  # 06.03.2026
    r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",  # 2026-03-06
)
_PRINTED_CLOCK = (
    r"(?:T|,? (?:[a-z]+ ){0,2})"  # "at", "um", "a las"
    r"(?P<hour>\d\d?)(?:[:_.]| ?h ?)?(?P<minute>\d\d)(?:[:_.](?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?P<half>[AP]\.? ?M\b\.?)?(?: ?o'clock| Uhr| uur)? ?(?P<zone>\S+)?"
)
_PRINTED = [re.compile(date + _PRINTED_CLOCK, re.IGNORECASE) for date in _PRINTED_DATES]

# English, German, French, Spanish, Portuguese, Dutch, Italian and Catalan, without accents.
_MONTHS = (
    "january januar janner janvier enero janeiro januari gennaio gener",
    "february februar fevrier febrero fevereiro februari febbraio febrer",
    "march marz maerz mrz mars marzo marco maart mrt marc",
    "april avril abril aprile",
    "may mai mayo maio mei maggio maig",
    "june juni juin junio junho giugno juny",
    "july juli juillet julio julho luglio juliol",
    "august aout agosto augustus agost",
    "september septembre septiembre setiembre setembro settembre setembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre desembre",
)
_SHORTEST_MONTH = 3  # letters, as in "Mar"
_HOURS_FROM_UTC = {
    "Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
    "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip


def read_typed_time(text: str, zone: tzinfo | None = None) -> datetime:
    """Reads ISO 8601 with an offset, or followed by a zone's name.

    `zone` stands in where the text has neither. Anything less certain is a ValueError.
    """
    match = _TYPED.fullmatch(" ".join(text.split()))
    if not match:
        raise ValueError(f"{text!r} is not a date with a time and a zone. Write it like {_EXAMPLE}")
    try:
        time = _clock(match)
        if match["offset"]:
            time = time.replace(tzinfo=_offset(match["offset"]))
    except ValueError as error:
        raise ValueError(f"{text!r} is not a real time: {error}") from None
    if match["zone"]:
        zone = _named_zone(match["zone"])
    if match["offset"]:
        return time.astimezone(zone) if match["zone"] else time
    if zone is None:
        raise ValueError(f"{text!r} has no time zone. Which one is meant? Write it like {_EXAMPLE}")
    local = time.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ValueError(
            f"{text!r} is skipped or repeated when the clocks change. "
            f"Give its offset, as in {_EXAMPLE}"
        )
    return local


def read_printed_time(text: str) -> datetime | None:
    """Finds an LMS's date in a text. It has a zone only if a well-known one follows it."""
    plain = without_accents(" ".join(text.replace("º", "").split()))
    for pattern in _PRINTED:
        for match in pattern.finditer(plain):
            try:
                return _clock(match).replace(tzinfo=_abbreviated_zone(match["zone"] or ""))
            except ValueError:
                continue
    return None


def read_clock_time(text: str) -> datetime | None:
    """Drops any zone. An LMS goes by the course's clock, even where it prints that clock's zone."""
    time = read_printed_time(text)
    return time and time.replace(tzinfo=None)


def in_course_zone(time: datetime | None, deadline: datetime | None) -> datetime | None:
    """Puts a time with no zone on the deadline's clock.

    So too a time with that clock's abbreviation, since CST, for one, names several zones.
    """
    if time is None or deadline is None:
        return time
    local = time.replace(tzinfo=deadline.tzinfo)
    if time.tzname() in (None, local.tzname()):
        return local
    return time


def without_accents(text: str) -> str:
    """Returns "Marz" for "März"."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _clock(match: re.Match[str]) -> datetime:
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour %= 12
        if match["half"].upper().startswith("P"):
            hour += 12
    year, month, day = int(match["year"]), _month(match["month"]), int(match["day"])
    return datetime(year, month, day, hour, int(match["minute"]), int(match["second"] or 0))


def _month(text: str) -> int:
    """Reads a month's number, its name, or a beginning that fits only one month."""
    if text.isdecimal():
        return int(text)
    fitting = set()
    for number, names in enumerate(_MONTHS, 1):
        if f" {text.lower()}" in f" {names}":
            fitting.add(number)
    if len(text) < _SHORTEST_MONTH or len(fitting) != 1:
        raise ValueError(f"{text!r} is not a month")
    return fitting.pop()


def _abbreviated_zone(text: str) -> tzinfo | None:
    if text in _HOURS_FROM_UTC:
        return timezone(timedelta(hours=_HOURS_FROM_UTC[text]), text)
    offset = re.fullmatch(r"(?:GMT|UTC)?([+-]\d\d(?::?\d\d)?)", text)
    if offset:
        return _offset(offset[1])
    return None


def _offset(text: str) -> tzinfo | None:
    if re.fullmatch(r"[+-]\d\d", text):
        text += "00"
    return datetime.strptime(text.upper(), "%z").tzinfo


def _named_zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "GMT"):
        return timezone.utc
    if "/" in name:  # "EST" is a zone too, but one without summer time, which is seldom meant
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            for known in available_timezones():
                if known.lower() == name.lower():
                    return ZoneInfo(known)
    raise ValueError(
        f"{name!r} is not a time zone's name. "
        "Use one like America/New_York, or an offset like -05:00"
    )
