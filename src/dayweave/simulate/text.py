"""The text and hashtags of simulated posts. Each community has its own subject.

A tag is an integer: community * TAGS_PER_COMMUNITY + offset, or EVENT_TAG.
"""

import random

TAGS_PER_COMMUNITY = 3
EVENT_TAG = -1

# Each line has TAGS_PER_COMMUNITY hashtags, then the subject's vocabulary.
SUBJECTS = [
    line.split()
    for line in (
        "Election Debate Budget vote ballot senate minister campaign poll reform tax party law",
        "Derby CupFinal Transfer goal striker referee penalty league coach stadium match keeper",
        "NewAlbum OnTour Festival song guitar concert chorus singer vinyl lyrics stage drummer",
        "Climate OpenScience Launch orbit telescope glacier data experiment theory rocket fossil",
        "Vaccines Nurses SleepWell clinic doctor symptom therapy dose patient hospital recovery",
        "Speedrun Esports Indie quest console level boss controller patch arcade multiplayer",
        "Recipe Baking StreetFood oven garlic dough noodles spice dinner harvest kitchen sauce",
        "BookClub Poetry Premiere novel chapter author library film director screenplay verse",
        "RailTrip Backpacking CityBreak ticket platform hostel luggage ferry border map museum",
    )
]
EVENT_HASHTAG = "Blackout"
EVENT_VOCABULARY = "power outage grid candles storm emergency darkness"
COMMON_VOCABULARY = (
    "the a of and to is this today new so we you really just about now what more why here"
)


def _get_subject(tag: int) -> list[str]:
    return SUBJECTS[tag // TAGS_PER_COMMUNITY % len(SUBJECTS)]


def get_hashtag(tag: int) -> str:
    """Return the hashtag for `tag`, without the `#`."""
    if tag == EVENT_TAG:
        return EVENT_HASHTAG
    return _get_subject(tag)[tag % TAGS_PER_COMMUNITY]


def generate_sentences(tag: int, seed: int, count: int = 200) -> list[str]:
    """Return `count` random sentences on the subject of `tag`, determined by `tag` and `seed`."""
    rng = random.Random(f"{seed} {tag}")
    if tag == EVENT_TAG:
        subject_words = EVENT_VOCABULARY.split()
    else:
        subject_words = _get_subject(tag)[TAGS_PER_COMMUNITY:]
    words = 2 * subject_words + COMMON_VOCABULARY.split()  # subject words have twice the weight
    return [" ".join(rng.choices(words, k=rng.randint(8, 22))).capitalize() for _ in range(count)]
