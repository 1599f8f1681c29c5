// Draws a scene on a canvas. A scene has:
// - `x`, `y`, `colours` and `weights` by node. A weight sets the node's size; INACTIVE makes it grey.
// - `endpoints`, a flat array of the edges' source and target nodes.
// - `getLabel(node)`, `describeNode(node)`, and `getUrl(node)`, which may return null.
// - optionally `marker`, the {x, y, label} of one account to point out; `minFullWeight`, the least
//   weight that gets the largest disc; and `isEmphasized(node)`, for nodes to draw above the others.
const INACTIVE = -1;
const INACTIVE_COLOUR = "#e3e6ea";
const FOREGROUND_COLOUR = "#1c2128";
const MAX_DRAWN_EDGES = 25_000; // more are sampled evenly, since they change only the shading
const MIN_OUTLINED_RADIUS = 3; // pixels
const LABEL_HEIGHT = 15;
const PIXELS_PER_LABEL = 45; // of the canvas's shorter side

class GraphPainter {
  // `viewport` has the `width` and `height` of the canvas, `zoomLevel`, and `project(x, y)`.
  constructor(scene, viewport) {
    this.scene = scene;
    this.viewport = viewport;
    const { weights } = scene;
    // The active nodes, the heaviest first.
    this.rankedNodes = Uint32Array.from(weights.keys())
      .filter((node) => weights[node] !== INACTIVE)
      .sort((first, second) => weights[second] - weights[first] || first - second);
    this.maxWeight = Math.max(scene.minFullWeight ?? 10, weights[this.rankedNodes[0]] ?? 0);
  }

  getPoint(node) {
    return this.viewport.project(this.scene.x[node], this.scene.y[node]);
  }

  // The radius grows more slowly than the scale, so that zooming separates overlapping nodes.
  getRadius(node) {
    const { width, height, zoomLevel } = this.viewport;
    const { weights } = this.scene;
    const isActive = weights[node] !== INACTIVE;
    const minRadius = clamp(0.1 / Math.sqrt(isActive ? this.rankedNodes.length : weights.length), 0.0018, 0.006);
    const addedRadius = isActive ? 0.016 * Math.sqrt(weights[node] / this.maxWeight) : 0;
    return Math.min(width, height) * (minRadius + addedRadius) * zoomLevel ** 0.4;
  }

  isVisible(x, y, margin = 0) {
    const { width, height } = this.viewport;
    return x >= -margin && y >= -margin && x <= width + margin && y <= height + margin;
  }

  drawScene(context) {
    const { weights, marker } = this.scene;
    context.fillStyle = INACTIVE_COLOUR;
    for (let node = 0; node < weights.length; node++) {
      if (weights[node] === INACTIVE) this.drawDisc(context, node);
    }
    this.drawEdges(context);
    // In a crowded scene the small discs are translucent, so that density and the hubs show.
    const smallOpacity = clamp((4000 * this.viewport.zoomLevel) / this.rankedNodes.length, 0.3, 0.88);
    context.strokeStyle = "#fff";
    context.lineWidth = 0.8;
    for (const node of this.rankedNodes.toReversed()) {
      context.fillStyle = this.scene.colours[node];
      const isLarge = this.getRadius(node) > MIN_OUTLINED_RADIUS;
      context.globalAlpha = isLarge ? 0.92 : smallOpacity;
      if (this.drawDisc(context, node) && isLarge) context.stroke();
    }
    context.globalAlpha = 1;
    for (const node of this.rankedNodes.filter(this.scene.isEmphasized ?? (() => false))) {
      context.fillStyle = this.scene.colours[node];
      if (this.drawDisc(context, node, MIN_OUTLINED_RADIUS + 0.5)) context.stroke();
    }
    const labelBoxes = [];
    if (marker) {
      const [x, y] = this.viewport.project(marker.x, marker.y);
      this.drawRing(context, x, y, 8);
      this.drawLabel(context, marker.label, x, y, 9, labelBoxes, "bold 13px");
    }
    this.drawLabels(context, labelBoxes);
  }

  // Fill the disc of `node`, and return its radius, or 0 if it is outside the canvas.
  drawDisc(context, node, minRadius = 0) {
    const [x, y] = this.getPoint(node);
    const radius = Math.max(minRadius, this.getRadius(node));
    if (!this.isVisible(x, y, radius)) return 0;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    return radius;
  }

  // Each edge is a separate path: a browser takes far longer to stroke one path of all edges.
  drawLine(context, [startX, startY], [endX, endY]) {
    context.beginPath();
    context.moveTo(startX, startY);
    context.lineTo(endX, endY);
    context.stroke();
  }

  drawEdges(context) {
    const { endpoints, colours, marker } = this.scene;
    const step = Math.ceil(endpoints.length / 2 / MAX_DRAWN_EDGES) || 1;
    const opacity = (0.025 * this.viewport.height * devicePixelRatio * this.viewport.zoomLevel ** 0.4) / Math.sqrt(endpoints.length / step + 1);
    context.globalAlpha = Math.min(0.4, opacity);
    context.lineWidth = 1 / devicePixelRatio;
    for (let index = 0; index < endpoints.length; index += 2 * step) {
      context.strokeStyle = colours[endpoints[index]];
      this.drawLine(context, this.getPoint(endpoints[index]), this.getPoint(endpoints[index + 1]));
    }
    context.globalAlpha = 0.2;
    for (const node of marker ? this.rankedNodes : []) {
      context.strokeStyle = colours[node];
      this.drawLine(context, this.viewport.project(marker.x, marker.y), this.getPoint(node));
    }
  }

  // Label the heaviest visible nodes, omitting labels that would overlap `labelBoxes`.
  drawLabels(context, labelBoxes) {
    const maxCount = Math.min(this.viewport.width, this.viewport.height) / PIXELS_PER_LABEL;
    let candidateCount = 0;
    for (const node of this.rankedNodes) {
      if (labelBoxes.length >= maxCount || candidateCount >= 4 * maxCount) break;
      const [x, y] = this.getPoint(node);
      if (!this.isVisible(x, y)) continue;
      candidateCount++;
      // Beyond the few largest nodes, a pseudonym tells the reader too little for its space.
      if (candidateCount > 3 && !this.scene.getUrl(node)) continue;
      this.drawLabel(context, this.scene.getLabel(node), x, y, this.getRadius(node), labelBoxes, "11px");
    }
    this.labels = labelBoxes.map(({ text }) => text);
  }

  drawLabel(context, text, x, y, radius, labelBoxes, font) {
    context.font = `${font} system-ui, sans-serif`;
    const { width } = context.measureText(text);
    const fitsAfter = x + radius + 3 + width <= this.viewport.width;
    const box = { x: fitsAfter ? x + radius + 3 : x - radius - 3 - width, y: y + 4, width, text };
    const overlapsBox = (other) =>
      Math.abs(other.y - box.y) < LABEL_HEIGHT && box.x < other.x + other.width + 8 && other.x < box.x + width + 8;
    if (labelBoxes.some(overlapsBox)) return;
    Object.assign(context, { lineWidth: 3, lineJoin: "round", strokeStyle: "#fff", fillStyle: FOREGROUND_COLOUR });
    context.strokeText(text, box.x, box.y);
    context.fillText(text, box.x, box.y);
    labelBoxes.push(box);
  }

  drawRing(context, x, y, radius) {
    Object.assign(context, { lineWidth: 2, globalAlpha: 1, strokeStyle: FOREGROUND_COLOUR });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
  }

  // Draw the edges of `node`, and a ring around it.
  drawHighlight(context, node) {
    const { endpoints } = this.scene;
    const point = this.getPoint(node);
    Object.assign(context, { lineWidth: 1 / devicePixelRatio, globalAlpha: 0.4, strokeStyle: FOREGROUND_COLOUR });
    for (let index = 0; index < endpoints.length; index++) {
      if (endpoints[index] === node) this.drawLine(context, point, this.getPoint(endpoints[index ^ 1]));
    }
    this.drawRing(context, ...point, this.getRadius(node) + 2);
  }
}
