"""The model of all settings. config.yaml documents each one."""

import datetime
import zoneinfo
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, create_model, field_validator, model_validator

from dayweave.analyses.variants.settings import VariantSettings, parse_variants
from dayweave.config.targets import ANALYSES
from dayweave.core.settings import Date, SettingsSection, suggest_name
from dayweave.days.settings import AuditSettings
from dayweave.dumps.settings import ColumnName, ReadSettings, Role
from dayweave.graphs.settings import GraphSettings, PeriodSettings
from dayweave.layout.settings import LayoutSettings
from dayweave.metrics.settings import MetricSettings
from dayweave.pictures.settings import PictureSettings
from dayweave.presentation.settings import ReportSettings

# They control where files are stored and jobs run. provenance.json omits them.
OPERATIONAL_SETTINGS = {
    "dumps", "results", "follows", "profiles", "remove", "submit_days", "prune_missing_days",
}  # fmt: skip


class CoreSettings(SettingsSection):
    """The settings that belong to no analysis."""

    dumps: str = "dumps"
    results: str = "results"
    follows: str | None = None
    profiles: str | None = None
    remove: str | None = None
    timezone: str = "UTC"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    train_until: Date | None = None
    submit_days: bool = False
    prune_missing_days: bool = False
    columns: dict[Role, ColumnName] = Field(default_factory=dict)
    read: ReadSettings = ReadSettings()
    audit: AuditSettings = AuditSettings()
    graph: GraphSettings = GraphSettings()
    metrics: MetricSettings = MetricSettings()
    layout: LayoutSettings = LayoutSettings()
    picture: PictureSettings = PictureSettings()
    period: PeriodSettings = PeriodSettings()
    report: ReportSettings = ReportSettings()
    robustness_check: bool = False
    variants: dict[str, VariantSettings] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def fill_sections(cls, config: dict[str, Any]) -> dict[str, Any]:
        """Give empty sections their defaults, and each `train_until` the global one."""
        config = dict(config)
        for name, field in cls.model_fields.items():
            is_section = isinstance(field.default, SettingsSection)
            if (is_section or name in ("columns", "variants")) and config.get(name) is None:
                config[name] = {}  # YAML gives null for a section whose lines are commented out
            inherits = is_section and hasattr(field.default, "train_until")
            if inherits and isinstance(config[name], dict) and not config[name].get("train_until"):
                config[name] = config[name] | {"train_until": config.get("train_until")}
        return config

    @field_validator("dumps", "results", mode="before")
    @classmethod
    def convert_date_to_path(cls, value: object) -> object:
        """YAML parses a directory named 2020-03-01 as a date."""
        return str(value) if isinstance(value, datetime.date) else value

    @field_validator("variants", mode="before")
    @classmethod
    def resolve_variants(cls, config: object, info: ValidationInfo) -> dict[str, VariantSettings]:
        """An earlier field is absent from `info.data` if it is invalid, which is reported first."""
        graph = info.data.get("graph", GraphSettings())
        return parse_variants(config, graph, info.data.get("robustness_check", False))

    @field_validator("timezone")
    @classmethod
    def validate_timezone(cls, timezone: str) -> str:
        if timezone == "UTC":
            return timezone
        timezones = zoneinfo.available_timezones() - {"localtime", "Factory"}
        if timezone not in timezones:
            hint = suggest_name(timezone, timezones) or "; use a name like Europe/Madrid"
            raise ValueError(f"unknown timezone {timezone!r}{hint}")
        return timezone


_ANALYSIS_FIELDS: dict[str, Any] = {
    analysis.name: (analysis.settings, analysis.settings())
    for analysis in ANALYSES
    if analysis.name not in CoreSettings.model_fields
}
Settings = create_model("Settings", __base__=CoreSettings, __module__=__name__, **_ANALYSIS_FIELDS)
