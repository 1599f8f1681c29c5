// A canvas that shows a scene of graph_painter.js, with pan, zoom and selection by pointer or keyboard.
const WHEEL_LINE_PIXELS = 30; // for a wheel event that is not measured in pixels
const MIN_ZOOM = 0.5;
const MAX_ZOOM = 150;
const ZOOM_STEP = 1.6;
const PAN_STEP = 40; // pixels
const MAX_HOVER_DISTANCE = 6; // pixels, from a node's outline
const MAX_CLICK_DISTANCE = 4; // pixels that the pointer may move while it is pressed
const REDRAW_DELAY_MS = 150;

class GraphView {
  painter = null;
  width = 0;
  height = 0;
  zoomLevel = 1;
  scale = 1; // CSS pixels per unit of the scene's coordinates
  originX = 0;
  originY = 0;
  selectedNode = -1;
  pointerPositions = new Map(); // [x, y] of each pressed pointer, by its id
  // Drawing is slow, so a pan, a zoom or a selection first reuses the last drawing.
  cacheCanvas = document.createElement("canvas");
  cacheTransform = null; // the {scale, originX, originY} of cacheCanvas; null if it is stale
  frameRequestId = null;

  // The scene's coordinates lie in a square whose side is `gridSize`.
  constructor(canvas, gridSize) {
    this.canvas = canvas;
    this.gridSize = gridSize;
    this.tooltip = canvas.parentElement.querySelector(".tooltip");
    canvas.addEventListener("wheel", (event) => this.handleWheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.handlePointerDown(event));
    canvas.addEventListener("pointermove", (event) => this.handlePointerMove(event));
    canvas.addEventListener("pointerup", (event) => this.handlePointerUp(event));
    canvas.addEventListener("pointercancel", (event) => this.pointerPositions.delete(event.pointerId));
    canvas.addEventListener("keydown", (event) => this.handleKeyDown(event));
    for (const type of ["mouseleave", "blur"]) canvas.addEventListener(type, () => this.selectNode(-1));
    for (const button of canvas.parentElement.querySelectorAll("[data-zoom]")) {
      const factor = { in: ZOOM_STEP, out: 1 / ZOOM_STEP }[button.dataset.zoom];
      button.onclick = () => (factor ? this.applyZoom(factor) : this.resetViewport());
    }
    new ResizeObserver(() => this.resetViewport()).observe(canvas);
  }

  // Show `scene`, or nothing if it is null. The viewport stays, so that scenes can be compared.
  setScene(scene) {
    this.painter = scene && new GraphPainter(scene, this);
    this.selectNode(-1);
    this.invalidateCache();
  }

  project(x, y) {
    return [this.originX + x * this.scale, this.originY + y * this.scale];
  }

  resetViewport() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const sideLength = Math.min(this.width, this.height);
    this.zoomLevel = 1;
    this.scale = sideLength / this.gridSize;
    this.originX = (this.width - sideLength) / 2;
    this.originY = (this.height - sideLength) / 2;
    this.selectNode(-1);
    this.invalidateCache();
  }

  applyPan(deltaX, deltaY) {
    this.originX += deltaX;
    this.originY += deltaY;
    this.selectNode(-1);
    clearTimeout(this.redrawTimeoutId);
    this.redrawTimeoutId = setTimeout(() => this.invalidateCache(), REDRAW_DELAY_MS);
    this.requestFrame();
  }

  // Multiply the scale by `factor`, keeping the canvas position (`x`, `y`) fixed.
  applyZoom(factor, x = this.width / 2, y = this.height / 2) {
    const appliedFactor = clamp(this.zoomLevel * factor, MIN_ZOOM, MAX_ZOOM) / this.zoomLevel;
    this.zoomLevel *= appliedFactor;
    this.scale *= appliedFactor;
    this.applyPan((x - this.originX) * (1 - appliedFactor), (y - this.originY) * (1 - appliedFactor));
  }

  handleWheel(event) {
    event.preventDefault();
    const deltaPixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PIXELS : 1);
    this.applyZoom(Math.exp(-deltaPixels / 400), event.offsetX, event.offsetY);
  }

  handlePointerDown({ pointerId, offsetX: x, offsetY: y }) {
    this.canvas.setPointerCapture(pointerId);
    this.pointerPositions.set(pointerId, [x, y]);
    const node = this.findNode(x, y);
    // A mouse has selected the node by hovering. A finger's first tap only selects it.
    this.press = { x, y, node: node === this.selectedNode ? node : -1 };
    this.selectNode(node);
  }

  // Hover if the pointer is not pressed, pinch-zoom if a second one is too, and otherwise pan.
  handlePointerMove({ pointerId, offsetX: x, offsetY: y }) {
    if (!this.pointerPositions.has(pointerId)) return this.selectNode(this.findNode(x, y));
    const [previousX, previousY] = this.pointerPositions.get(pointerId);
    this.pointerPositions.set(pointerId, [x, y]);
    if (Math.hypot(x - this.press.x, y - this.press.y) > MAX_CLICK_DISTANCE) this.press.node = -1;
    const anchor = [...this.pointerPositions].find(([id]) => id !== pointerId)?.[1];
    if (!anchor) return this.applyPan(x - previousX, y - previousY);
    const distance = Math.hypot(x - anchor[0], y - anchor[1]) || 1;
    this.applyZoom(distance / (Math.hypot(previousX - anchor[0], previousY - anchor[1]) || 1), ...anchor);
  }

  handlePointerUp({ pointerId, button }) {
    if (this.pointerPositions.delete(pointerId) && button === 0) this.openNode(this.press.node);
  }

  handleKeyDown(event) {
    const action = {
      arrowleft: () => this.applyPan(PAN_STEP, 0),
      arrowright: () => this.applyPan(-PAN_STEP, 0),
      arrowup: () => this.applyPan(0, PAN_STEP),
      arrowdown: () => this.applyPan(0, -PAN_STEP),
      "+": () => this.applyZoom(ZOOM_STEP),
      "=": () => this.applyZoom(ZOOM_STEP),
      "-": () => this.applyZoom(1 / ZOOM_STEP),
      0: () => this.resetViewport(),
      n: () => this.moveSelection(1),
      p: () => this.moveSelection(-1),
      enter: () => this.openNode(this.selectedNode),
    }[event.key.toLowerCase()];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  // Select the visible node that is `offset` ranks lighter than the selected one.
  moveSelection(offset) {
    const { painter } = this;
    const nodes = painter?.rankedNodes.filter((node) => painter.isVisible(...painter.getPoint(node)));
    if (nodes?.length) this.selectNode(nodes[clamp(nodes.indexOf(this.selectedNode) + offset, 0, nodes.length - 1)]);
  }

  openNode(node) {
    const url = node >= 0 && this.painter.scene.getUrl(node);
    if (url) location.href = url;
  }

  // Return the heaviest active node that contains (`x`, `y`), else the nearest within
  // MAX_HOVER_DISTANCE, else -1.
  findNode(x, y) {
    let [nearestNode, minDistance] = [-1, MAX_HOVER_DISTANCE];
    for (const node of this.painter?.rankedNodes ?? []) {
      const [nodeX, nodeY] = this.painter.getPoint(node);
      const distance = Math.hypot(nodeX - x, nodeY - y) - this.painter.getRadius(node);
      if (distance < minDistance) [nearestNode, minDistance] = [node, distance];
      if (distance <= 0) break;
    }
    return nearestNode;
  }

  // Highlight `node` and describe it in the tooltip, or do neither if it is -1.
  selectNode(node) {
    if (node === this.selectedNode) return;
    const { canvas, painter, tooltip } = this;
    this.selectedNode = node;
    tooltip.hidden = node < 0;
    canvas.style.cursor = node >= 0 && painter.scene.getUrl(node) ? "pointer" : "";
    this.requestFrame();
    if (node < 0) return;
    fillElement(tooltip, [createElement("b", painter.scene.getLabel(node)), painter.scene.describeNode(node)]);
    const [x, y] = painter.getPoint(node);
    tooltip.style.left = `${Math.max(0, Math.min(x + 12, this.width - tooltip.offsetWidth))}px`;
    tooltip.style.top = `${Math.min(y + 14, this.height - tooltip.offsetHeight)}px`;
  }

  invalidateCache() {
    this.cacheTransform = null;
    this.requestFrame();
  }

  requestFrame() {
    this.frameRequestId ??= requestAnimationFrame(() => {
      this.frameRequestId = null;
      this.renderFrame();
    });
  }

  renderFrame() {
    if (!this.width || !this.height) return;
    const context = this.resetCanvas(this.canvas);
    if (!this.painter) return;
    if (!this.cacheTransform) {
      this.painter.drawScene(this.resetCanvas(this.cacheCanvas));
      this.cacheTransform = { scale: this.scale, originX: this.originX, originY: this.originY };
    }
    const ratio = this.scale / this.cacheTransform.scale;
    const left = this.originX - this.cacheTransform.originX * ratio;
    const top = this.originY - this.cacheTransform.originY * ratio;
    context.drawImage(this.cacheCanvas, left, top, this.width * ratio, this.height * ratio);
    if (this.selectedNode >= 0) this.painter.drawHighlight(context, this.selectedNode);
  }

  // Clear `canvas`, resize it to the view's device pixels, and return a context in CSS pixels.
  resetCanvas(canvas) {
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
  }
}
