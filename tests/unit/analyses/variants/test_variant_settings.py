import pytest

from dayweave import UserError
from dayweave.config.loader import parse_settings, read_config


def parse_variants(*assignments):
    return parse_settings(read_config(None, assignments)).variants


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("variants.a.window=5h", "setting variants.a.window: input should be '1h', '2h', '3h'"),
        ("variants.my variant.window=1h", "setting variants: the name 'my variant' must be one"),
        ("variants.a/b.window=1h", "setting variants: the name 'a/b' must be one word"),
        ("variants={a: {}, A: {}}", "setting variants: a and A differ only in case"),
        ("variants.a.timezone=UTC", "setting variants.a.timezone: all variants share one parse"),
        ("variants.a.read.encoding=x", "setting variants.a.read: all variants share one parse"),
        ("variants.a.columns.time=t", "setting variants.a.columns: all variants share one parse"),
        ("variants.a.remove=list", "setting variants.a.remove: all variants share one parse"),
        (
            "variants.a.filter.hashtag=x",
            "unknown setting variants.a.filter.hashtag; did you mean variants.a.filter.hashtags?",
        ),
        ("variants.a.filter.last=March", "setting variants.a.filter.last: expected a date"),
        ("variants.a.graph.kinds=like", "setting variants.a.graph.kinds: input should be"),
        ("variants.a.filter.hashtags=", "setting variants.a.filter.hashtags: no value is given"),
        ("variants.a=1h", "setting variants.a: expected settings, as in variants.a.window=1h"),
        ("variants=hourly", "setting variants: expected names with settings"),
    ],
)
def test_invalid_variant_gets_one_line(assignment, message):
    with pytest.raises(UserError) as raised:
        parse_variants(assignment)
    assert str(raised.value).startswith(message)
    assert "\n" not in str(raised.value)


def test_variant_inherits_graph_settings_and_cannot_readmit_a_left_out_account():
    main = "graph.top_hashtags=5", "graph.component=all", "graph.leave_out=bot"
    own = "variants.a.graph.top_hashtags=null", "variants.a.graph.leave_out=other"
    graph = parse_variants(*main, *own)["a"].graph
    assert (graph.top_hashtags, graph.component) == (None, "all")
    assert graph.leave_out == ("bot", "other")


def test_assignment_accepts_a_list_of_hashtags_with_their_signs():
    variants = parse_variants("variants.a.filter.hashtags=[#One, #two]")
    assert variants["a"].filter.hashtags == ("one", "two")


def test_robustness_check_adds_the_variants_that_differ_from_the_main_study():
    variants = parse_variants(
        "robustness_check=true", "graph.kinds=retweet", "variants.weekly.window=12h"
    )
    expected = ["all_components", "no_retweets", "random_half", "weekly", "without_top_ten"]
    assert list(variants) == expected
    assert variants["weekly"].window == "12h"
    assert variants["random_half"].graph.kinds == ("retweet",)
