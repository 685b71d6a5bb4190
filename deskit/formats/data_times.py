"""Turning a data file's clock times, dates and durations into numbers."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from sys import intern

from deskit.analysis.inputs.units import SECONDS_IN
from deskit.kernel.errors import ModelError, shortened

CLOCK = re.compile(
    r"(?i)(?<![\d:])(\d{1,5})(?::([0-5]\d)(?::([0-5]\d))?([.,]\d+)?|(?=\s*[ap]\.?m\b))(?![\d:])"
    r"(?:\s*([ap])\.?\s?m\b\.?)?"
)
_ZONE = re.compile(r"\s*(?:(?:Z|UTC|GMT)\b|(?=[+-]\d))(?:([+-])(\d\d?)(?::?(\d\d))?\b)?")
_DATE_IN_FIGURES = re.compile(r"(?<!\d)(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)")
_DOTTED = re.compile(r"\d\d?\.\d\d\.\d\d")
_DATE_IN_WORDS = re.compile(r"(?i)(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b")
_AMOUNT = r"\d+([.,]\d+)?\s*(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?|ms),?\s*"
_DURATION = re.compile(rf"(?i)({_AMOUNT})+(\d+:\d\d:\d\d(\.\d+)?)?|P(\d+D)?(T([\d.]+[HMS])+)?(?<!P)")

_HOUR, _DAY = SECONDS_IN["hours"], SECONDS_IN["days"]


def looks_like_time(word: str) -> bool:
    return any(found(word) for found in (CLOCK.search, _DATE_IN_FIGURES.search, _DURATION.fullmatch)) or bool(
        _DATE_IN_WORDS.search(word) and re.search(r"\d", word)
    )


def is_one_time(text: str) -> bool:
    """Say whether the text, spaces and all, is a single time, date or duration with no other number."""
    rest = _ZONE.sub("", _DATE_IN_FIGURES.sub("", CLOCK.sub(" ", text, count=1), count=1))
    has_no_more = not re.search(r"\d", rest) or (_DATE_IN_WORDS.search(rest) and ":" not in rest)
    return bool(_DURATION.fullmatch(text) or (looks_like_time(text) and has_no_more))


def as_seconds(
    words: Sequence[str], lines: Sequence[int], dayfirst: bool | None, remarks: list[str]
) -> list[float]:
    """Return each duration's length, or each time counted from the midnight that begins the first day."""
    seconds: list[float] = []
    dates: list[str] = []
    first_lines: dict[str, int] = {}
    # A day has only so many seconds, so a long log repeats its words.
    parsed = lru_cache(maxsize=_DAY)(_date_and_seconds)
    for word, line in zip(words, lines, strict=True):
        try:
            date, time = parsed(word)
        except ValueError:
            raise _unreadable(word, line) from None
        seconds.append(time)
        dates.append(date)
        if date not in first_lines:
            first_lines[date] = line
    if dated := {date: line for date, line in first_lines.items() if date}:
        if dayfirst is None and all(map(_DOTTED.fullmatch, words)):
            raise ModelError(
                f"line {lines[0]}: `{words[0]}` could be a date or a clock time. Write clock times with "
                "colons. For dates, give dayfirst=True or dayfirst=False."
            )
        days = _day_numbers(dated, dayfirst)
        if "" in first_lines:
            raise ModelError(
                f"line {min(dated.values())} has a date, and line {first_lines['']} has none. "
                "Give every time a date, or none of them."
            )
        first = min(days.values())
        return [(days[date] - first) * _DAY + time for date, time in zip(dates, seconds, strict=True)]
    is_log = max(seconds) < _DAY and not _DURATION.fullmatch(words[0])
    if is_log:
        seconds = _past_midnights(seconds, lines, remarks)
    _remark_on_short_times(words, lines, seconds, is_log, remarks)
    return seconds


def _unreadable(word: str, line: int) -> ModelError:
    return ModelError(
        f"line {line}: `{shortened(word, 40)}` is not a time, a whole date or a duration. Write it like "
        "09:00:10, 2024-01-31 09:00 or 1h 30min, or pick one column with column=."
    )


def _clock_seconds(clock: re.Match[str]) -> float:
    first, minutes, seconds, fraction, half = clock.groups()
    hours, part = int(first), float(fraction.replace(",", ".")) if fraction else 0.0
    if fraction and not seconds:
        return hours * 60 + int(minutes) + part  # as a stopwatch shows 1:30.5
    if half:
        if hours > 12:
            raise ValueError
        hours = hours % 12 + (12 if half in "pP" else 0)
    return hours * _HOUR + int(minutes or 0) * 60 + int(seconds or 0) + part


def _duration_seconds(word: str) -> float:
    from pandas import Timedelta

    # pandas drops a decimal comma, and knows no plural of a short form.
    text = re.sub(r"(?<=\d),(?=\d)", ".", word)
    text = text.upper() if text[0] in "pP" else re.sub(r"(hr|min|sec)s", r"\1", text.lower())
    return float(Timedelta(text).total_seconds())


def _date_and_seconds(word: str) -> tuple[str, float]:
    """Return the text of the date, which many rows share and may be empty, and the rest in seconds."""
    if clock := CLOCK.fullmatch(word):
        return "", _clock_seconds(clock)
    if _DURATION.fullmatch(word):
        return "", _duration_seconds(word)
    clock = CLOCK.search(word)
    if clock is None:
        return word, 0.0
    before, after, seconds = word[: clock.start()], word[clock.end() :], _clock_seconds(clock)
    if after and (zone := _ZONE.match(after)):
        if zone[1]:
            seconds -= int(f"{zone[1]}1") * (int(zone[2]) * _HOUR + int(zone[3] or 0) * 60)
        after = after[zone.end() :]
    return intern(f"{before.removesuffix('T')} {after}".strip(" ,")), seconds


def _day_numbers(lines: dict[str, int], dayfirst: bool | None) -> dict[str, int]:
    from dateutil.parser import parse

    in_figures = {date: found for date in lines if (found := _DATE_IN_FIGURES.search(date))}
    year_last = {date: found for date, found in in_figures.items() if len(found[1]) <= 2}
    is_day_first = _is_day_first(year_last.values(), [lines[date] for date in year_last], dayfirst)
    days = {}
    for date, line in lines.items():
        try:
            # dateutil fills in what is missing from a default, so a whole date is the same under two.
            one, other = (
                parse(date, default=default, dayfirst=is_day_first and date in year_last).toordinal()
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
        except (ValueError, OverflowError):
            raise _unreadable(date, line) from None
        if one != other or not (date in in_figures or _DATE_IN_WORDS.search(date)):
            raise _unreadable(date, line)
        days[date] = one
    return days


def _is_day_first(found: Iterable[re.Match[str]], lines: Sequence[int], dayfirst: bool | None) -> bool:
    """Settle the order of day and month for the whole file. dateutil would settle it for each date alone."""
    dates = [(int(date[1]), int(date[3]), date[4], date[0]) for date in found]
    placed = [f"line {line} has `{date[3]}`" for date, line in zip(dates, lines, strict=True)]
    day_first = next((place for date, place in zip(dates, placed, strict=True) if date[0] > 12), None)
    month_first = next((place for date, place in zip(dates, placed, strict=True) if date[1] > 12), None)
    years = {date[2] for date in dates}
    if len(years) > 1 and max(map(len, years)) <= 2 and len({date[0] for date in dates}) == 1:
        raise ModelError(f"{placed[0]}, where the year could be first or last. Write it with four digits.")
    if day_first and month_first:
        raise ModelError(f"{day_first} and {month_first}. Put the day and the month in one order throughout.")
    if dayfirst is not None:
        if against := (month_first if dayfirst else day_first):
            raise ModelError(f"{against}, which does not fit dayfirst={dayfirst}.")
        return dayfirst
    # Within one day the order makes no difference, since times are counted from its midnight.
    if not (day_first or month_first) and len({date[:3] for date in dates}) > 1:
        for date, place in zip(dates, placed, strict=True):
            if date[0] != date[1]:
                raise ModelError(
                    f"{place}, and no date shows whether the day or the month comes first. "
                    "Give dayfirst=True or dayfirst=False."
                )
    return bool(day_first)


def _past_midnights(times: list[float], lines: Sequence[int], remarks: list[str]) -> list[float]:
    """Add a day wherever a log falls from evening to morning, unless its times are in no order."""
    day, counted = 0, times[:1]
    for earlier, later in pairwise(times):
        if later < earlier - _DAY / 2:
            day += 1
        elif day and later > earlier + _DAY - _HOUR:
            day -= 1  # a row from just before midnight, written down just after it
        counted.append(later + day * _DAY if day else later)
    falls = [at for at, (earlier, later) in enumerate(pairwise(counted), 1) if later < earlier - _HOUR]
    if falls and counted != times:
        remarks.append(
            f"Line {lines[falls[0]]} is earlier than the line before, so the times are not taken for a log, "
            "and none is moved to the next day. If they are a log, give each its date."
        )
        return times
    long_falls = [at for at in falls if times[at] < times[at - 1] - 4 * _HOUR]
    if long_falls and 2 * len(falls) < len(times):
        remarks.append(
            f"Line {lines[long_falls[0]]} is hours earlier than the line before, and is kept on the same "
            "day. If it is later, give each time its date, or AM or PM."
        )
    return counted


def _remark_on_short_times(
    words: Sequence[str], lines: Sequence[int], seconds: Sequence[float], is_log: bool, remarks: list[str]
) -> None:
    """1:30 is hours and minutes in a log of clock times, but from a stopwatch it is minutes and seconds."""
    at = next(
        (at for at, word in enumerate(words) if len(word) <= 6 and re.fullmatch(r"\d+:\d\d", word)), None
    )
    if at is None:
        return
    falls = sum(later < earlier for earlier, later in pairwise(seconds))
    if not is_log or 5 * falls > len(seconds) or words[0].startswith("0:"):
        remarks.append(
            f"Line {lines[at]}, `{words[at]}`, is read as hours and minutes. If it is minutes and seconds, "
            "put 0: in front of each such time."
        )
