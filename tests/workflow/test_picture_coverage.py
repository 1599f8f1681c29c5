"""The note on days whose largest component leaves out many accounts."""

import numpy as np
import polars as pl
from PIL import Image

from dayweave.config.loader import parse_settings
from dayweave.core.paths import PicturePaths
from dayweave.pictures.section import build_section
from dayweave.presentation.blocks import ReportData
from tests.support.files import read_rows


def test_picture_legend_and_section_say_what_is_left_out(run_study):
    star = [(leaf, 1) for leaf in range(2, 6)]
    pairs_by_day = {"2020-01-01": [*star, (6, 7), (7, 8), (9, 10)], "2020-01-02": star}
    dump = "source,target,time\n" + "".join(
        f"{source},{target},{day}T10:00\n"
        for day, pairs in pairs_by_day.items()
        for source, target in pairs
    )
    settings = {"layout.iterations": 5, "picture.size": 256}
    root = run_study(dump, "metrics", "pictures", **settings).root
    split_day, whole_day = (PicturePaths(root, day) for day in pairs_by_day)
    note = "Not drawn. Largest component only: 5 of 10 accounts. The next largest has 3."
    expected = {"community": None, "nodes": 5, "colour": None, "note": note}
    assert read_rows(split_day.legend)[-1] == expected
    assert {row["note"] for row in read_rows(whole_day.legend)} == {None}
    footers = [np.array(Image.open(day.picture))[-25:] for day in (split_day, whole_day)]
    assert footers[0].min() < 128 < footers[1].min()

    def get_intro(component):
        settings = parse_settings({"graph": {"component": component}})
        return build_section(
            ReportData(root, settings, pl.read_csv(root / "metrics.csv"), None)
        ).intro

    assert "On 1 of 2 days" in get_intro("largest")
    assert "50% on 1 January 2020" in get_intro("largest")
    assert "largest component" not in get_intro("all")
