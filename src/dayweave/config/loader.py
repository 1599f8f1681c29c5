"""Read settings from a YAML file and from command-line assignments."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from dayweave.config.model import CoreSettings, Settings
from dayweave.core.errors import UserError
from dayweave.core.settings import validate_settings


def merge_config(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` updated recursively with `overrides`, whose keys may be dotted."""
    merged = dict(base)
    for key, value in overrides.items():
        name, _, nested_name = str(key).partition(".")
        value = {nested_name: value} if nested_name else value
        if isinstance(value, Mapping):
            section = merged.get(name)
            value = merge_config(section if isinstance(section, Mapping) else {}, value)
        merged[name] = value
    return merged


def parse_settings(config: Mapping[str, Any]) -> CoreSettings:
    """Validate `config`. A setting that it omits takes its default."""
    return validate_settings(Settings, merge_config({}, config))


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the model to convert: YAML reads 010 as 8 and `no` as false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [pair for pair in pairs if pair[0].endswith((":null", ":merge"))]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
        return super().construct_mapping(node, deep)


def _load_yaml(text: bytes | str, origin: str) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{origin}{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise UserError(f"{origin}: not UTF-8 text; save it as UTF-8") from None


def read_config(file: Path | None, assignments: Iterable[str] = ()) -> dict[str, Any]:
    """Read the YAML `file`, and apply `assignments` such as `layout.iterations=100` to it."""
    config = (_load_yaml(file.read_bytes(), str(file)) if file else None) or {}
    if not isinstance(config, dict):
        raise UserError(f"{file}: expected lines like `timezone: UTC`")
    config = merge_config({}, config)
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set {assignment}: expected NAME=VALUE, like layout.iterations=100")
        if value.startswith(("[", "{", "'", '"')) or value in ("", "null"):
            # YAML reserves a leading @ or #, which is how people write handles and hashtags.
            value = _load_yaml(
                re.sub(r"([\[,]\s*)([@#][\w.-]+)", r"\1'\2'", value), f"--set {name}"
            )
        config = merge_config(config, {name.strip(): value})
    return config
