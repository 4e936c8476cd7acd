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
        ("nightly", "0 0 * * *"),
        ("every night at 11", "0 23 * * *"),
        ("nightly at 10:30", "30 22 * * *"),
        ("weekdays at 9 at night", "0 21 * * 1-5"),
        ("every night at 12 and 3", "0 0,3 * * *"),
        ("nightly at 07:00", "0 7 * * *"),
        ("every day at 12am and 12pm", "0 0,12 * * *"),
        ("Every  Monday and thu at 8.15 PM", "15 20 * * 1,4"),
        ("weekdays at 9", "0 9 * * 1-5"),
        ("every month on the 15th at 3am", "0 3 15 * *"),
        ("every 6 hours", "0 */6 * * *"),
        ("every 24h", "0 0 * * *"),
        ("hourly", "0 * * * *"),
        ("every 15 min", "*/15 * * * *"),
        ("every day 02:30", "30 2 * * *"),
        ("02:30 every day", "30 2 * * *"),
        ("daily 2am", "0 2 * * *"),
        ("at 9", "0 9 * * *"),
        ("everyday, 7.15 p.m.", "15 19 * * *"),
        ("every evening at 7", "0 19 * * *"),
        ("daily at 2 in the morning", "0 2 * * *"),
        ("weekly", "0 0 * * 1"),
        ("weekly on monday", "0 0 * * 1"),
        ("once a week on Thurs at noon", "0 12 * * 4"),
        ("mondays at 9", "0 9 * * 1"),
        ("9am on tues & fri", "0 9 * * 2,5"),
        ("every weekday 08:00", "0 8 * * 1-5"),
        ("monday to friday at 8 o'clock", "0 8 * * 1-5"),
        ("fri-mon 6pm", "0 18 * * 5,6,0,1"),
        ("monthly", "0 0 1 * *"),
        ("monthly 15", "0 0 15 * *"),
        ("monthly on the 1st", "0 0 1 * *"),
        ("on the 1st and 15th of every month at 6:00", "0 6 1,15 * *"),
        ("the last day of the month", "0 0 L * *"),
        ("first monday of the month 9:00", "0 9 * * 1#1"),
        ("quarterly", "0 0 1 */3 *"),
        ("yearly", "0 0 1 1 *"),
        ("twice a day at 8 and 20", "0 8,20 * * *"),
        ("twice a week on mon and thu", "0 0 * * 1,4"),
        ("every half hour", "*/30 * * * *"),
        ("hourly at :15", "15 * * * *"),
        ("every 2 hours on weekdays", "0 */2 * * 1-5"),
        ("every day at 2h30", "30 2 * * *"),
        ("0 9 * * mon", "0 9 * * mon"),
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
        ("every 2 days", "words such as"),
        ("every 2 months", "words such as"),
        ("every 2 weeks on monday", "words such as"),
        ("every second monday", "words such as"),
        ("every second month", "words such as"),
        ("every 3rd day", "words such as"),
        ("every hour from 9 to 17", "words such as"),
        ("daily 9:00-17:00", "words such as"),
        ("daily except sunday", "words such as"),
        ("daily 02:30 CET", "words such as"),
        ("every", "words such as"),
        ("twice a day", "times or days named"),
        ("twice a week", "times or days named"),
        ("twice an hour", "times or days named"),
        ("every morning", "no time"),
        ("every month on the 32nd", "day-of-month"),
    ],
)
def test_what_cron_cannot_say_is_refused(words, cause):
    with pytest.raises(ValueError, match=cause):
        clean_schedule(words)


@given(st.sets(st.integers(0, 6), min_size=1), st.integers(0, 23), st.integers(0, 59), st.randoms())
def test_days_and_a_time_mean_the_same_however_they_are_put(days, hour, minute, random):
    names = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split()
    spelt = [random.choice([names[day], names[day] + "s", names[day][:3]]) for day in sorted(days)]
    when = random.choice(["", "every ", "on ", "weekly on ", "each week, "]) + random.choice([", ", " and "]).join(
        spelt
    )
    clock = [f"{hour:02}:{minute:02}", f"{hour}.{minute:02}", f"{hour % 12 or 12}:{minute:02} {'ap'[hour // 12]}m"]
    time = random.choice(["", "at "]) + random.choice(clock)
    words = random.choice([f"{when} {time}", f"{when}, {time}", f"at {time.removeprefix('at ')} {when}"])
    assert clean_schedule(words) == f"{minute} {hour} * * {','.join(map(str, sorted(days)))}"


@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
def test_any_words_give_a_schedule_that_stays_as_it_is_or_a_cause(words):
    try:
        cron = clean_schedule(words)
    except ValueError as error:
        assert str(error).startswith(("needs", "has", "never"))
    else:
        assert clean_schedule(cron) == cron
