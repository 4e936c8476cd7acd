import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.seeds.cron import clean_schedule

WORDS = "every day at on the and , 1st 31 0 2:30 7pm 12am noon monday fri weekdays month hours minutes 15".split()


@pytest.mark.parametrize(
    ("words", "cron"),
    [
        ("every day at 02:30", "30 2 * * *"),
        ("Daily", "0 0 * * *"),
        ("every night at midnight", "0 0 * * *"),
        ("every day at 12am and 12pm", "0 0,12 * * *"),
        ("Every  Monday and thu at 8.15 PM", "15 20 * * 1,4"),
        ("weekdays at 9", "0 9 * * 1-5"),
        ("every month on the 15th at 3am", "0 3 15 * *"),
        ("every 6 hours", "0 */6 * * *"),
        ("every 24h", "0 0 * * *"),
        ("hourly", "0 * * * *"),
        ("every 15 min", "*/15 * * * *"),
    ],
)
def test_words_become_cron(words, cron):
    assert clean_schedule(words) == cron


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("every 7 hours", "divides 24"),
        ("every day at 13pm", "no time"),
        ("every day at 8:00 and 9:30", "same minute"),
        ("every other day", "words such as"),
        ("every month on the 32nd", "day-of-month"),
    ],
)
def test_what_cron_cannot_say_is_refused(words, cause):
    with pytest.raises(ValueError, match=cause):
        clean_schedule(words)


@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
def test_any_words_give_a_schedule_that_stays_as_it_is_or_a_cause(words):
    try:
        cron = clean_schedule(words)
    except ValueError as error:
        assert str(error).startswith(("needs", "has", "never"))
    else:
        assert clean_schedule(cron) == cron
