"""The `report` section of the settings."""

from dayweave.core.settings import NonNegativeInt, PositiveInt, SettingsSection


class ReportSettings(SettingsSection):
    title: str = "Daily interaction graphs"
    name_everyone: bool = False
    show_post_text: bool = False
    least_followers: NonNegativeInt = 5000
    most_nodes: PositiveInt = 20_000
