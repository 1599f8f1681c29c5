"""Reduce a URL to the domain that it stands for."""

import re
from contextlib import suppress
from functools import lru_cache

import polars as pl

# The scheme, a cache of accelerated mobile pages and the credentials are optional.
HOST_PATTERN = (
    r"^(?:[a-z]+://)?"
    r"(?:(?:www\.)?google\.[a-z.]+/amp/(?:s/)?|[a-z0-9-]+\.cdn\.ampproject\.org/[a-z]/(?:s/)?)?"
    r"(?:[^/?#@]*@)?([^/?#:\\]+)"
)
# Labels that select a version of one site: `m.` may also follow a language, as on Wikipedia.
VERSION_LABELS = re.compile(r"^(?:(?:www\d*|m|mobile|amp)\.)+(?=.+\.)|(?<=^..\.)m\.(?=.+\.)")
# A link to one of these, or to a subdomain, is a quote, a photo or a profile.
PLATFORM_DOMAINS = ("twitter.com", "x.com", "twimg.com", "bsky.app", "bsky.social")
# These redirect to any site, so the destination is unknown.
SHORTENERS = frozenset((
    "t.co", "bit.ly", "bitly.com", "j.mp", "ow.ly", "owl.li", "ht.ly", "buff.ly", "dlvr.it",
    "ift.tt", "goo.gl", "tinyurl.com", "tiny.cc", "is.gd", "v.gd", "trib.al", "lnkd.in", "fb.me",
    "wp.me", "cutt.ly", "rb.gy", "t.ly", "rebrand.ly", "shorturl.at", "shar.es", "po.st", "su.pr",
    "hubs.ly", "hubs.la", "zpr.io", "flip.it", "vk.cc", "clck.ru", "share.google",
))  # fmt: skip
# These redirect to one site.
SITE_ALIASES = {
    "youtu.be": "youtube.com",
    "fb.com": "facebook.com",
    "fb.watch": "facebook.com",
    "instagr.am": "instagram.com",
    "redd.it": "reddit.com",
    "amzn.to": "amazon.com",
    "nyti.ms": "nytimes.com",
    "wapo.st": "washingtonpost.com",
    "on.wsj.com": "wsj.com",
    "cnn.it": "cnn.com",
    "fxn.ws": "foxnews.com",
    "politi.co": "politico.com",
    "hill.cm": "thehill.com",
    "apne.ws": "apnews.com",
    "reut.rs": "reuters.com",
    "bloom.bg": "bloomberg.com",
    "n.pr": "npr.org",
    "gu.com": "theguardian.com",
}


def extract_domains(urls: pl.Series) -> pl.Series:
    """Return the domain of each of `urls`: null if it has none, or is one of PLATFORM_DOMAINS."""
    hosts = urls.str.strip_chars().str.to_lowercase().str.extract(HOST_PATTERN).fill_null("")
    return pl.Series(urls.name, map(normalize_host, hosts.to_list()), pl.String)


@lru_cache(maxsize=2**16)
def normalize_host(host: str) -> str | None:
    """Return the lowercase `host` in Unicode, without VERSION_LABELS, and with SITE_ALIASES."""
    host = VERSION_LABELS.sub("", host.rstrip("."))
    if "xn--" in host:
        with suppress(UnicodeError):
            host = host.encode("ascii").decode("idna")
    is_platform = any(f".{host}".endswith(f".{domain}") for domain in PLATFORM_DOMAINS)
    # Letters such as Devanagari's include combining marks, which `\w` does not match.
    is_valid = re.fullmatch(r"(?:[^\s.,;…\"'<>()\[\]]+\.)+[^\s.,;…\"'<>()\[\]]+", host)
    return SITE_ALIASES.get(host, host) if is_valid and not is_platform else None
