from datetime import date

import pytest

from memory_assets.extraction.dates import dated, mentions_time

WEDNESDAY = date(2026, 3, 4)

TEMPORARY = [
    ("I'm on leave next week, so no releases.", "I'm on leave in the week of 9 March 2026, so no releases.", "03-15"),
    ("Next week I work from Oslo.", "In the week of 9 March 2026 I work from Oslo.", "03-15"),
    ("Don't merge anything today.", "Don't merge anything on 4 March 2026.", "03-04"),
    ("I fly out tomorrow morning.", "I fly out on the morning of 5 March 2026.", "03-05"),
    ("Staging is down tonight.", "Staging is down on the night of 4 March 2026.", "03-04"),
    ("I'm out this afternoon.", "I'm out on the afternoon of 4 March 2026.", "03-04"),
    ("Tomorrow is a holiday here.", "5 March 2026 is a holiday here.", "03-05"),
    ("I'm hiking this weekend.", "I'm hiking on the weekend of 7 March 2026.", "03-08"),
    ("We are on a freeze this quarter.", "We are on a freeze in Q1 2026.", "03-31"),
    ("I teach next month.", "I teach in April 2026.", "04-30"),
    ("I'm away this Wednesday.", "I'm away on 4 March 2026.", "03-04"),
    ("I'm off on Friday.", "I'm off on 6 March 2026.", "03-06"),
    ("I'm in Oslo until Friday", "I'm in Oslo until 6 March 2026", "03-06"),
    ("I'm away from Friday to Tuesday.", "I'm away from 6 March 2026 to 10 March 2026.", "03-10"),
    ("I'm on crutches for the next six weeks", "I'm on crutches until 15 April 2026", "04-15"),
    ("No meat for the next couple of weeks", "No meat until 18 March 2026", "03-18"),
    ("I'm in Lisbon for ten days.", "I'm in Lisbon until 14 March 2026.", "03-14"),
    ("I'm flying to Lima in two weeks.", "I'm flying to Lima around 18 March 2026.", "03-18"),
    ("I'm on call for the rest of this month", "I'm on call for the rest of March 2026", "03-31"),
    ("I live in Graz until the end of the month.", "I live in Graz until the end of March 2026.", "03-31"),
    ("I'm on site every day next week.", "I'm on site every day in the week of 9 March 2026.", "03-15"),
    ("I broke my leg and I'm home until Friday.", "I broke my leg and I'm home until 6 March 2026.", "03-06"),
    ("I'm at a fair all next week.", "I'm at a fair all through the week of 9 March 2026.", "03-15"),
    ("I'm out next Thursday and Friday.", "I'm out on 5 March 2026 and 6 March 2026.", "03-06"),
    ("I'm away the week after next.", "I'm away in the week of 16 March 2026.", "03-22"),
    ("My exam is in three days.", "My exam is around 7 March 2026.", "03-07"),
    ("I'm ill today, I usually swim.", "I'm ill on 4 March 2026, I usually swim.", "03-04"),
    ("Staging is down for a few days.", "Staging is down until 7 March 2026.", "03-07"),
    ("I sail this May.", "I sail in May 2026.", "05-31"),
    ("I'm out Monday to Wednesday.", "I'm out from 9 March 2026 to 11 March 2026.", "03-11"),
    ("Ana is on leave Wednesday-Friday.", "Ana is on leave from 4 March 2026 to 6 March 2026.", "03-06"),
    ("I'm away Thursday and Friday.", "I'm away on 5 March 2026 and 6 March 2026.", "03-06"),
    ("No merges this sprint.", "No merges in the sprint of 4 March 2026.", "04-01"),
    ("I'm on support next sprint.", "I'm on support in the sprint after that of 4 March 2026.", "04-29"),
    ("I'm away over Easter.", "I'm away over Easter 2026.", "04-12"),
    ("The lab is shut until Christmas.", "The lab is shut until Christmas 2026.", "12-25"),
    ("Next week's release is frozen.", None, "03-15"),
    ("I'm away until mid-April.", None, "04-30"),
    ("I'm on leave until December 12", None, "12-12"),
    ("I'm on leave until March", None, "03-31"),
    ("I'm on leave until the 20th.", "I'm on leave until 20 March 2026.", "03-20"),
    ("I'm away March 9-13.", None, "03-13"),
    ("I'm away from 2 March to 9 March.", None, "03-09"),
    ("Use the mirror until 2026-04-01.", None, "04-01"),
]
LASTING = [
    ("I start at the library next Monday.", "I start at the library on 9 March 2026."),
    ("I'm moving to Porto next month.", "I'm moving to Porto in April 2026."),
    ("From tomorrow we use uv.", "From 5 March 2026 we use uv."),
    ("I moved to Porto last week.", "I moved to Porto in the week of 23 February 2026."),
    ("We adopted a cat this year.", "We adopted a cat in 2026."),
    ("I quit smoking three years ago.", "I quit smoking in 2023."),
    ("I got married last June.", "I got married in June 2025."),
    ("Yesterday I bought a bike.", "On 3 March 2026 I bought a bike."),
    ("I'm vegan since last year.", "I'm vegan since 2025."),
]
UNTOUCHED = [
    "I live in Oslo",
    "This may need a migration.",
    "There is no export command today.",
    "I lived in Oslo until May",
    "I work every week until Thursday",
    "Every Friday, I plan next week.",
    "Never deploy on Friday.",
    "I work from Monday to Thursday.",
    "I'm in the office on Tuesday and Thursday.",
    "I'm in the office Monday to Thursday.",
    "I'm usually away over Christmas.",
    "We cook goose for Christmas.",
    "I was away over Easter.",
    "I'm busiest in December.",
    "My birthday is on 3 May.",
    "Keep logs for two weeks.",
    "Tokens expire in two days.",
    "We freeze in the last week of a sprint.",
    "The report covers last week.",
    "Default the picker to today.",
    "Use `date.today()` or today(), and put today's date in the name.",
    'Label the tab "This week".',
    "Invoices are due by the end of the month.",
    "I'm away until 2025-13-45",
    "I'm away for the next 99999999 years",
]


@pytest.mark.parametrize(("text", "worded", "last_day"), TEMPORARY)
def test_what_is_temporary_is_dated_and_ends_with_its_period(text, worded, last_day):
    assert dated(text, WEDNESDAY) == (worded or text, date.fromisoformat(f"2026-{last_day}"))
    assert mentions_time(text)


@pytest.mark.parametrize(("text", "worded"), LASTING)
def test_a_change_or_a_past_event_is_dated_and_lasts(text, worded):
    assert dated(text, WEDNESDAY) == (worded, None)


@pytest.mark.parametrize("text", UNTOUCHED)
def test_what_means_no_particular_day_stays_as_it_is(text):
    assert dated(text, WEDNESDAY) == (text, None)


def test_a_day_that_has_passed_this_year_is_next_years():
    assert dated("I'm on leave till 3rd of February", WEDNESDAY).expires == date(2027, 2, 3)
    assert dated("My lease runs until June 2027", WEDNESDAY).expires == date(2027, 6, 30)
