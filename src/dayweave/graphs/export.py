"""A day's graph with its coordinates, as GraphML and GEXF for Gephi."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from dayweave.core.io import read_parquet, write_bytes
from dayweave.core.paths import StagePaths

# Any other type is "long".
XML_TYPES = {pl.String: "string", pl.Float32: "float", pl.Float64: "double", pl.Boolean: "boolean"}


def read_node_table(files: StagePaths) -> pl.DataFrame:
    """Return a day's `nodes` with their `profiles`, and their `partition` and `layout` if given."""
    given = (vars(files).get(name) for name in ("nodes", "partition", "layout"))
    paths = [path for path in given if path and path.exists()]
    profiles = read_parquet(files.profiles, ["account", "handle", "followers"])
    nodes = pl.DataFrame([column for path in paths for column in read_parquet(path)])
    return nodes.join(profiles, on="account", how="left", maintain_order="left")


def export_day_graph(inputs: StagePaths, outputs: StagePaths) -> None:
    nodes = read_node_table(inputs).with_columns(label=pl.coalesce("handle", "account"))
    nodes = nodes.with_columns(escape_xml(pl.col(pl.String))).with_row_index("node")
    edges = read_parquet(inputs.edges).with_row_index("edge")
    xml_types = get_xml_types(nodes.drop("node"))
    _write_graphml(outputs.graphml, nodes, edges, xml_types)
    _write_gexf(outputs.gexf, nodes, edges, xml_types)


def get_xml_types(table: pl.DataFrame) -> dict[str, str]:
    """Return the type in GraphML and GEXF of each column of `table`."""
    return {name: XML_TYPES.get(type(dtype), "long") for name, dtype in table.schema.items()}


def escape_xml(text: pl.Expr) -> pl.Expr:
    """Escape `text`, with a space for each control character, which XML cannot represent."""
    allowed = text.str.replace_all(r"[\x00-\x1f\x{fffe}\x{ffff}]", " ")
    return allowed.str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def format_lines(table: pl.DataFrame, *fragments: pl.Expr) -> str:
    """Return a line for each row of `table`, from the `fragments` that are not null."""
    return "\n".join(table.select(pl.concat_str(fragments, ignore_nulls=True)).to_series())


def _write_graphml(
    path: Path, nodes: pl.DataFrame, edges: pl.DataFrame, xml_types: dict[str, str]
) -> None:
    keys = "\n".join(
        f'<key id="{name}" for="node" attr.name="{name}" attr.type="{value_type}"/>'
        for name, value_type in xml_types.items()
    )
    values = [pl.format(f'<data key="{name}">{{}}</data>', name) for name in xml_types]
    edge = '<edge source="{}" target="{}"><data key="weight">{}</data></edge>'
    document = f"""<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
{keys}
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed">
{format_lines(nodes, pl.format('<node id="{}">', "node"), *values, pl.lit("</node>"))}
{format_lines(edges, pl.format(edge, "source", "target", "weight"))}
</graph>
</graphml>
"""
    write_bytes(path, document.encode())


def _write_gexf(
    path: Path, nodes: pl.DataFrame, edges: pl.DataFrame, xml_types: dict[str, str]
) -> None:
    xml_types = {
        name: value_type
        for name, value_type in xml_types.items()
        if name not in ("label", "x", "y")
    }
    node_lines = format_lines(
        nodes,
        pl.format('<node id="{}" label="{}">', "node", "label"),
        *format_attribute_values(xml_types),
        pl.format('<viz:position x="{}" y="{}" z="0"/></node>', "x", "y"),
    )
    edge = '<edge id="{}" source="{}" target="{}" weight="{}"/>'
    edge_lines = format_lines(edges, pl.format(edge, "edge", "source", "target", "weight"))
    declarations = [format_attribute_declarations("node", xml_types)]
    document = format_gexf(declarations, node_lines, edge_lines, "The interactions of one day.")
    write_bytes(path, document.encode())


def format_attribute_declarations(element: str, xml_types: dict[str, str]) -> str:
    """Return GEXF's declaration of the attributes `xml_types` for `element`: node or edge."""
    lines = (
        f'<attribute id="{name}" title="{name}" type="{value_type}"/>\n'
        for name, value_type in xml_types.items()
    )
    return f'<attributes class="{element}">\n{"".join(lines)}</attributes>'


def format_attribute_values(names: Iterable[str]) -> list[pl.Expr]:
    """Return the fragments of a GEXF element's values in the columns `names`."""
    values = (pl.format(f'<attvalue for="{name}" value="{{}}"/>', name) for name in names)
    return [pl.lit("<attvalues>"), *values, pl.lit("</attvalues>")]


def format_gexf(
    declarations: list[str],
    node_lines: str,
    edge_lines: str,
    description: str,
    is_dynamic: bool = False,
) -> str:
    """Return a GEXF 1.2 document of a directed graph. If `is_dynamic`, its times are dates."""
    mode = ' mode="dynamic" timeformat="date"' if is_dynamic else ""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz"
  version="1.2">
<meta><description>{description}</description></meta>
<graph defaultedgetype="directed"{mode}>
{"\n".join(declarations)}
<nodes>
{node_lines}
</nodes>
<edges>
{edge_lines}
</edges>
</graph>
</gexf>
"""
