"""The `day_view` stage: the script and the thumbnail of a day's own graph.

Neither holds a name or a hashtag: whether one may be shown depends on the whole study.
"""

import numpy as np
from PIL import Image

from dayweave.core.io import read_parquet, write_atomically, write_bytes
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.directed import read_graph
from dayweave.layout.stages import read_layout
from dayweave.pictures.drawing import fit_to_canvas
from dayweave.pictures.settings import PictureSettings
from dayweave.pictures.stages import read_colour_groups
from dayweave.report.scripts import GRID_SIZE, encode_script

MAX_EDGES_PER_NODE = 4  # on average, among those drawn
THUMBNAIL_SIZE = 160


def write_day_view(
    inputs: StagePaths, outputs: StagePaths, *, most_nodes: int, picture: PictureSettings
) -> None:
    """Write a day's script, of at most `most_nodes` nodes in the colour groups of `picture`."""
    groups, legend = read_colour_groups(inputs, picture)
    day_data = {
        "graph": _build_drawn_graph(inputs, groups, most_nodes),
        "groupSizes": legend["nodes"].to_list(),
        "degrees": inputs.degrees.read_text(encoding="utf-8"),
    }
    write_bytes(outputs.day_script, encode_script(f"days/{outputs.day_script.stem}", day_data))
    with Image.open(inputs.picture) as image, write_atomically(outputs.day_thumbnail) as path:
        image.resize((THUMBNAIL_SIZE,) * 2, Image.Resampling.BOX).save(path, quality=70)


def _build_drawn_graph(inputs: StagePaths, groups: IntArray, max_nodes: int) -> dict[str, object]:
    """Return the subgraph of the `max_nodes` nodes of highest degree, with their `groups`.

    Equal degrees are ordered by the nodes' shuffled `number`, so that the order reveals no id.
    """
    nodes = read_parquet(inputs.nodes, ["number", "in_degree", "out_degree"])
    edges = read_graph(inputs).edges
    degrees = (nodes["in_degree"] + nodes["out_degree"]).to_numpy()
    selected = np.lexsort((nodes["number"].to_numpy(), -degrees))[:max_nodes]
    new_indices = np.full(len(nodes), -1)
    new_indices[selected] = np.arange(len(selected))
    drawn_edges = new_indices[edges][(new_indices[edges] >= 0).all(axis=1)]
    order = np.lexsort((drawn_edges[:, 1], drawn_edges[:, 0], drawn_edges.max(axis=1)))
    drawn_edges = drawn_edges[order[: MAX_EDGES_PER_NODE * max_nodes]]
    points = fit_to_canvas(read_layout(inputs), GRID_SIZE)[selected].round().astype(int)
    drawn_nodes = nodes[selected]
    return {
        "nodeCount": len(nodes),
        "edgeCount": len(edges),
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "groups": (groups[selected] + 1).tolist(),
        "endpoints": drawn_edges.ravel().tolist(),
        "dayNumbers": drawn_nodes["number"].to_list(),
        "inDegrees": drawn_nodes["in_degree"].to_list(),
        "outDegrees": drawn_nodes["out_degree"].to_list(),
    }
