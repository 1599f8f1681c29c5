"""The files of the `accounts` analysis."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class AccountPaths(PathGroup):
    table = Path("accounts.parquet")
    status = Path("map/status.json")
    pooled_positions = Path("map/pooled_positions.parquet")  # a working file: account, x and y
    map_png = Path("map/map.png")
    map_svg = Path("map/map.svg")
