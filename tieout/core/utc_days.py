"""Crypto's calendar: every day, from midnight to midnight UTC."""

from datetime import date, timedelta

from tieout.core.clock import DAY, Instant

EPOCH = date(1970, 1, 1)


def day_of(instant: Instant) -> date:
    return EPOCH + timedelta(instant // DAY)


def start_of(day: date) -> Instant:
    return (day - EPOCH).days * DAY


def end_of(day: date) -> Instant:
    return start_of(day) + DAY


def between(first: date, last: date) -> list[date]:
    return [first + timedelta(number) for number in range((last - first).days + 1)]
