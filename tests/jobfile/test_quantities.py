"""Counts, sizes and durations mean what people mean by them."""

import pytest

from hepherd.domain.quantities import parse_count, parse_duration, parse_size


@pytest.mark.parametrize(
    ("written", "count"),
    [(7, 7), (1e6, 10**6), ("1e6", 10**6), (" 2.5E3 ", 2500), (str(2**60 + 1), 2**60 + 1)],
)
def test_a_count_is_exact(written, count):
    assert repr(parse_count(written)) == repr(count)


@pytest.mark.parametrize(
    "written", [True, 1.5, "1.5", "", "many", "1e999", float("inf"), float("nan"), None, [1]]
)
def test_a_count_is_never_rounded_or_guessed(written):
    with pytest.raises(ValueError, match="whole number"):
        parse_count(written)


@pytest.mark.parametrize(
    ("written", "size_bytes"),
    [
        (1024, 1024),
        ("1e6", 10**6),
        ("4GB", 4 * 10**9),
        ("4 GB", 4 * 10**9),
        ("4\N{NO-BREAK SPACE}gb", 4 * 10**9),
        ("4GiB", 4 * 2**30),
        ("512Mi", 2**29),
        ("1.1 kB", 1100),
        (".5TiB", 2**39),
    ],
)
def test_a_size_tells_decimal_units_from_binary(written, size_bytes):
    assert parse_size(written) == size_bytes


@pytest.mark.parametrize("written", ["GB", "-1GB", "4 gigs", "4,5GB", "4GB 2MB", True, None])
def test_a_bad_size_is_shown_good_ones(written):
    with pytest.raises(ValueError, match="500MB or 4GiB"):
        parse_size(written)


@pytest.mark.parametrize(
    ("written", "seconds"),
    [(90, 90), ("250ms", 0.25), ("10 min", 600), ("1h30m", 5400), ("1.5H", 5400), ("1d 1s", 86401)],
)
def test_a_duration_adds_up_its_parts(written, seconds):
    assert parse_duration(written) == pytest.approx(seconds)


@pytest.mark.parametrize("written", ["", "h", "1h30", "-5s", "2 weeks", "1s" * 100, True])
def test_a_bad_duration_is_shown_good_ones(written):
    with pytest.raises(ValueError, match="30s, 10m or 1h30m"):
        parse_duration(written)
