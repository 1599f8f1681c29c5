"""The domain of a URL."""

import polars as pl

from dayweave.analyses.entities.domains import extract_domains

EXPECTED_DOMAINS = {
    "https://www.Example.org/A?b=c": "example.org",
    "HTTP://WWW2.EXAMPLE.ORG:8080": "example.org",
    "https://m.example.org#top": "example.org",
    "https://mobile.example.org?to=a@b.net": "example.org",
    "https://user:secret@example.org./": "example.org",
    " example.org/no-scheme": "example.org",
    "https://www.google.com/amp/s/amp.example.org/story": "example.org",
    "https://example-org.cdn.ampproject.org/c/s/example.org/story": "example.org",
    "https://news.example.co.uk/": "news.example.co.uk",
    "https://de.m.wikipedia.org/wiki/A": "de.wikipedia.org",
    "https://m.me/page": "m.me",
    "https://amp.dev/": "amp.dev",
    "https://youtu.be/abc": "youtube.com",
    "https://xn--bcher-kva.example/": "bücher.example",
    "https://BÜCHER.example/": "bücher.example",
    "https://xn--a.example/": "xn--a.example",
    "https://www.vox.com/": "vox.com",
    "https://x.com/ann/status/1": None,
    "https://mobile.twitter.com/ann/status/1/photo/1": None,
    "pic.twitter.com/abc": None,
    "https://pbs.twimg.com/media/a.jpg": None,
    "https://bsky.app/profile/ann": None,
    "https://www.exam…": None,
    "https://": None,
    "": None,
}


def test_extract_domains_normalizes_hosts_and_drops_platform_links():
    actual = extract_domains(pl.Series(list(EXPECTED_DOMAINS)))
    assert dict(zip(EXPECTED_DOMAINS, actual, strict=True)) == EXPECTED_DOMAINS
