"""Write posts to a file in each format of release 0.1.0."""

import csv
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tests.support.json_records import (
    build_jetstream_event,
    build_jetstream_v2_message,
    build_snscrape_post,
    build_v1_post,
    build_v2_flattened_post,
    build_v2_page,
    build_v2_stream_line,
    build_vk_response,
    build_zeeschuimer_item,
)
from tests.support.posts import NOON
from tests.support.table_rows import (
    build_interaction_table,
    build_rtweet_row,
    build_tags_row,
    build_twarc_csv_row,
    build_twitwi_row,
)


def split_into_pages(posts, page_size=100):
    return [posts[start : start + page_size] for start in range(0, len(posts), page_size)]


def write_json_lines(path, values):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)


def write_csv_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _write_v1_array(path, posts):
    path.write_text(json.dumps([build_v1_post(post) for post in posts], indent=1))


def _write_academictwitter(path, posts):
    """Write a `data_N.json` and a `users_N.json` for each page, in the directory of `path`."""
    for page_index, page_posts in enumerate(split_into_pages(posts, 500)):
        page = build_v2_page(page_posts, mention_ids=False)
        for prefix, value in (("data", page["data"]), ("users", page["includes"])):
            text = json.dumps(value).replace(": []", ": {}")  # R serializes an absent list as {}
            path.with_name(f"{prefix}_{page_index}.json").write_text(text, encoding="utf-8")


def _write_twitwi(path, posts):
    """Write `posts`, then their originals as context from before the collection."""
    originals = (replace(post.retweet, time=NOON - 86_400) for post in posts if post.retweet)
    original_rows = [build_twitwi_row(original, "retweet") for original in originals]
    write_csv_rows(path, [*map(build_twitwi_row, posts), *original_rows])


def _write_delimited(path, posts, separator=","):
    build_interaction_table(posts).write_csv(path, separator=separator)


def _write_parquet(path, posts):
    build_interaction_table(posts).write_parquet(path)


def _write_workbook(path, posts):
    with path.open("wb") as file:
        build_interaction_table(posts).write_excel(file)


def make_line_writer(build_value, **options):
    return lambda path, posts: write_json_lines(
        path, (build_value(post, **options) for post in posts)
    )


def make_page_writer(build_page, **options):
    return lambda path, posts: write_json_lines(
        path, (build_page(page_posts, **options) for page_posts in split_into_pages(posts))
    )


def make_row_writer(build_row, **options):
    return lambda path, posts: write_csv_rows(path, [build_row(post, **options) for post in posts])


class DumpFormat(NamedTuple):
    audit_name: str  # the value of `format` in audit.csv
    write: Callable  # write(path, posts)
    unsupported_kinds: tuple = ()
    # What else it cannot hold: "author ids", "target ids" (it has only handles), or "seconds".
    limitations: tuple = ()
    platform: str = "x"  # only formats of one platform share accounts and post ids

    def strip_unsupported_kinds(self, posts):
        """Return copies of `posts` without the references that this format cannot represent."""
        return [replace(post, **dict.fromkeys(self.unsupported_kinds)) for post in posts]


FORMATS = {
    "v1.1 classic": DumpFormat("v1.1", make_line_writer(build_v1_post, style="text")),
    "v1.1 full text": DumpFormat("v1.1", make_line_writer(build_v1_post)),
    "v1.1 extended": DumpFormat("v1.1", make_line_writer(build_v1_post, style="extended")),
    "v1.1 array": DumpFormat("v1.1", _write_v1_array),
    "v2 pages": DumpFormat("v2 pages", make_page_writer(build_v2_page)),
    "v2 pages, mentions by handle": DumpFormat(
        "v2 pages", make_page_writer(build_v2_page, mention_ids=False)
    ),
    "v2 pages, new vocabulary": DumpFormat(
        "v2 pages", make_page_writer(build_v2_page, noun="post")
    ),
    "v2 stream": DumpFormat("v2 stream", make_line_writer(build_v2_stream_line)),
    "v2 flattened": DumpFormat("v2 flattened", make_line_writer(build_v2_flattened_post)),
    "academictwitteR": DumpFormat("academictwitter", _write_academictwitter),
    "snscrape": DumpFormat("snscrape", make_line_writer(build_snscrape_post)),
    "Zeeschuimer": DumpFormat("zeeschuimer", make_line_writer(build_zeeschuimer_item)),
    "Jetstream": DumpFormat(
        "jetstream", make_line_writer(build_jetstream_event), platform="bluesky"
    ),
    "Jetstream v2": DumpFormat(
        "jetstream", make_line_writer(build_jetstream_v2_message), platform="bluesky"
    ),
    "VK": DumpFormat("vk", make_page_writer(build_vk_response), ("quote", "reply"), platform="vk"),
    "twarc-csv": DumpFormat("twarc-csv", make_row_writer(build_twarc_csv_row)),
    "twitwi": DumpFormat("twitwi", _write_twitwi),
    "rtweet": DumpFormat("rtweet", make_row_writer(build_rtweet_row)),
    "rtweet, short": DumpFormat("rtweet", make_row_writer(build_rtweet_row, retweet_columns=False)),
    "TAGS": DumpFormat("tags", make_row_writer(build_tags_row), ("quote",)),
    "CSV": DumpFormat("interactions table", _write_delimited),
    "TSV": DumpFormat("interactions table", partial(_write_delimited, separator="\t")),
    "Parquet": DumpFormat("interactions table", _write_parquet),
    "xlsx": DumpFormat("interactions table", _write_workbook),
}
