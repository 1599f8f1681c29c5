"""The files of the `variants` analysis. `{name}` is a variant's name."""

from pathlib import Path

from dayweave.analyses.events.paths import ActivityPaths, EventPaths
from dayweave.core.paths import DayPaths, GraphPaths, PathGroup
from dayweave.text.paths import TermPaths

VARIANT_DIRECTORY = Path("variants/{name}")
PERIOD_DIRECTORY = VARIANT_DIRECTORY / "periods/{period}"


def _relocate(directory: Path, templates: dict[str, str]) -> type[PathGroup]:
    """Return a group with the main study's `templates` in a variant's `directory`."""
    paths = {
        name: directory / template.removeprefix("days/{day}/")
        for name, template in templates.items()
    }
    return type("RelocatedPaths", (PathGroup,), paths)


class ComparisonPaths(PathGroup):
    status = Path(".dayweave/variants.json")
    comparison = Path("variants/comparison.csv")
    findings = Path("variants/findings.csv")


class VariantPaths(PathGroup):
    variant_status = VARIANT_DIRECTORY / "status.json"
    table = VARIANT_DIRECTORY / "metrics.csv"


class CampSeriesPaths(PathGroup):
    camp_members = VARIANT_DIRECTORY / "camp_members.parquet"
    camp_daily = VARIANT_DIRECTORY / ".dayweave/mixing.csv"


class PeriodPaths(PathGroup):
    windows = PERIOD_DIRECTORY / "windows.json"
    accounts = PERIOD_DIRECTORY / "accounts.parquet"
    pairs = PERIOD_DIRECTORY / "pairs.parquet"


class NullModelPaths(PathGroup):
    null_models = PERIOD_DIRECTORY / "null_models.parquet"


class PicturePaths(PathGroup):
    """The number of pictures depends on the period, so `manifest` lists them."""

    manifest = PERIOD_DIRECTORY / "pictures.csv"
    picture = PERIOD_DIRECTORY / "picture_{window}.png"


class MapPaths(PathGroup):
    manifest = PERIOD_DIRECTORY / "maps.csv"
    picture = PERIOD_DIRECTORY / "map_{window}.png"


# With daily windows, a variant has the files that `events` reads and writes.
DailyPaths = _relocate(
    PERIOD_DIRECTORY,
    {name: GraphPaths.get_templates()[name] for name in ("metrics", "half_sample_metrics")}
    | ActivityPaths.get_templates(),
)
# A variant that keeps every post reads these files of the main study.
MAIN_POST_TEMPLATES = TermPaths.get_templates() | {
    name: DayPaths.get_templates()[name] for name in ("posts", "interactions", "profiles")
}
DailyPostPaths = _relocate(PERIOD_DIRECTORY, MAIN_POST_TEMPLATES)
VariantEventPaths = _relocate(VARIANT_DIRECTORY, EventPaths.get_templates())

# The groups that only a variant with that setting has.
OPTIONAL_GROUPS = {"rewirings": NullModelPaths, "pictures": PicturePaths, "map_pictures": MapPaths}
VARIANT_GROUPS: tuple[type[PathGroup], ...] = (
    *(VariantPaths, CampSeriesPaths, PeriodPaths, DailyPaths, DailyPostPaths),
    *(VariantEventPaths, *OPTIONAL_GROUPS.values()),
)
# Every file of the target. A variant's file has its template as its name, since the groups'
# attribute names are not distinct.
AllPaths = type(
    "AllPaths",
    (ComparisonPaths,),
    {
        template: Path(template)
        for group in VARIANT_GROUPS
        for template in group.get_templates().values()
    },
)
