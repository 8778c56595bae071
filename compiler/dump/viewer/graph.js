// Draws a phase as blocks or as a sea, at the places that Graphviz chose, and moves the camera over it.

const ROW = page.row_height;

function shape(tag, attributes, parent) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  parent.append(made);
  return made;
}

const shorten = (text, limit) => text.length <= limit ? text : text.slice(0, limit - 1) + "\u2026";

const camera = {
  x: 0, y: 0, scale: 1,

  apply() { byId("scene").setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`); },
  pane() { return byId("graph").getBoundingClientRect(); },
  toScreen(box) { return {x: this.x + (box.x + box.width / 2) * this.scale, y: this.y + box.y * this.scale}; },

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.apply();
  },

  zoom(factor, x = this.pane().width / 2, y = this.pane().height / 2) {
    const scale = Math.min(4, Math.max(0.01, this.scale * factor));
    factor = scale / this.scale;
    this.scale = scale;
    this.pan((this.x - x) * (factor - 1), (this.y - y) * (factor - 1));
  },

  hold(box, point) {
    const now = this.toScreen(box);
    this.pan(point.x - now.x, point.y - now.y);
  },

  sees(box) {
    const {x, y} = this.toScreen(box);
    return x > 0 && x < this.pane().width && y > 0 && y < this.pane().height - ROW;
  },

  reveal(boxes) {
    if (boxes.length === 0 || boxes.some((box) => this.sees(box))) return;
    this.hold(boxes[0], {x: this.pane().width / 2, y: this.pane().height / 2});
  },

  // Shows all of the graph or, if that would be smaller than `leastScale`, its entry.
  fit(leastScale = 0) {
    const [bounds, pane] = [byId("scene").getBBox(), this.pane()];
    const whole = Math.min(1.2, (pane.width - 24) / bounds.width, (pane.height - 24) / bounds.height);
    this.scale = Math.max(whole, leastScale);
    const fitsAcross = bounds.width * this.scale <= pane.width;
    this.hold(fitsAcross ? bounds : {...drawing.entry, y: bounds.y}, {x: pane.width / 2, y: 12});
  },
};

// What is on the screen.
const drawing = {
  items: [],  // {id, box, element, instruction}
  edges: [],  // {from, to, element}
  places: new Map(),
  entry: null,
  isSea: false,
  layers: {},
};

function layoutOf(view) {
  const {of_phase, layouts} = state.compilation.views[view];
  const layout = layouts[of_phase[state.phase.index]];
  return layout && {
    boxes: new Map(layout.boxes.map(([id, x, y, width, height]) => [id, {x, y, width, height}])),
    routes: new Map(layout.routes.map(([from, to, points]) => [`${from} ${to}`, points])),
  };
}

function curveBetween(from, to) {
  if (to.y <= from.y) return curveBeside(from, to);
  const [x1, y1, x2, y2] = [from.x + from.width / 2, from.y + from.height, to.x + to.width / 2, to.y];
  return `M${x1} ${y1}C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`;
}

function curveBeside(from, to) {
  const [x1, y1, x2, y2] = [from.x, from.y + from.height - ROW / 2, to.x, to.y + ROW / 2];
  const bulge = Math.min(x1, x2) - 20 - Math.min(80, Math.abs(y2 - y1) / 6);
  return `M${x1} ${y1}C${bulge} ${y1} ${bulge} ${y2} ${x2} ${y2}`;
}

function drawEdge(from, to, classes, path, layer = drawing.layers.edges) {
  const element = shape("path", {d: path, class: `edge ${classes}`}, layer);
  drawing.edges.push({from, to, element});
}

function drawRoutedEdge(layout, from, to, classes) {
  const points = layout.routes.get(`${from} ${to}`);
  const [source, target] = [layout.boxes.get(from), layout.boxes.get(to)];
  if (points) return drawEdge(from, to, classes, `M${points.slice(0, 2)}C${points.slice(2)}`);
  const isFar = Math.hypot(source.x - target.x, source.y - target.y) > 400 && !/control|flow/.test(classes);
  drawEdge(from, to, isFar ? `${classes} far` : classes, curveBetween(source, target));
}

// `node` is missing for an instruction that no node made, such as a move.
function drawItem(node, box, text, classes, instruction) {
  const change = state.diff && node ? state.compilation.change(state.phase, node.id) : "";
  const element = shape("g", {class: `node ${node?.category ?? ""} ${classes} ${change}`},
                        classes.includes("satellite") ? drawing.layers.satellites : drawing.layers.nodes);
  const isRound = classes.includes("boxed") && !state.compilation.opcodes[node.op].fixed;
  shape("rect", {...box, rx: isRound ? 9 : 1}, element);
  shape("text", {x: box.x + 5, y: box.y + box.height / 2 + 4}, element).textContent = text;
  const item = element.item = {id: node?.id ?? NONE, box, element, instruction};
  drawing.items.push(item);
  if (node && !drawing.places.has(node.id)) drawing.places.set(node.id, box);
}

// Constants and states have no place of their own: they stand beside each of their users.
function drawSatellites(user, userBox) {
  let x = userBox.x + userBox.width + 6;
  for (const id of new Set(user.inputs)) {
    const node = state.phase.byId.get(id);
    if (!node || node.block !== NONE || !(node.op === "Con" ? state.constants : state.states)) continue;
    const text = node.op === "Con" ? `${id} #${shorten(node.detail, 8)}` : `${id} ${node.name}`;
    const box = {x, y: userBox.y - (drawing.isSea ? ROW - 4 : 0), width: text.length * page.character_width + 10, height: ROW};
    drawItem(node, box, text, "boxed satellite");
    x += box.width + 2;
  }
}

function drawSea(layout) {
  const {compilation, phase} = state;
  const removed = state.diff ? compilation.removedBy(phase) : [];
  for (const node of [...removed, ...phase.nodes]) {
    if (node.block !== NONE && layout.boxes.has(node.id)) drawItem(node, layout.boxes.get(node.id), node.label, "boxed");
  }
  for (const node of phase.nodes.filter((each) => each.block !== NONE)) {
    drawSatellites(node, layout.boxes.get(node.id));
    for (const {id, kind} of compilation.inputsOf(node)) {
      if (phase.byId.get(id)?.block >= 0) drawRoutedEdge(layout, id, node.id, kind);
    }
  }
}

// For a graph too large for Graphviz: one block below another.
function stackedLayout(rowsOfBlocks) {
  let y = 0;
  const boxes = state.phase.blocks.map((block, index) => {
    const box = {x: 0, y, width: page.row_characters * page.character_width + 12, height: (rowsOfBlocks[index].length + 1) * ROW + 6};
    y += box.height + ROW;
    return [block.nodes[0], box];
  });
  return {boxes: new Map(boxes), routes: new Map()};
}

function rowsOfBlocks() {
  const {compilation, phase} = state;
  if (phase.name !== "Final Code") {
    return phase.blocks.map((block) => block.nodes.map((id) => {
      const node = phase.byId.get(id);
      return {node, text: `n${id}`.padEnd(5) + " " + node.row};
    }));
  }
  const rows = phase.blocks.map(() => []);
  for (const instruction of compilation.code) {
    rows[instruction.block]?.push({node: phase.byId.get(instruction.node), text: instruction.text, instruction});
  }
  return rows;
}

function drawBlocks() {
  const {blocks} = state.phase;
  const rows = rowsOfBlocks();
  const layout = layoutOf("blocks") ?? stackedLayout(rows);
  blocks.forEach((block, index) => {
    const box = layout.boxes.get(block.nodes[0]);
    shape("rect", {...box, rx: 3, class: block.loop_depth > 0 ? "block loop" : "block"}, drawing.layers.blocks);
    const title = `B${index}  \u00d7${Number(block.frequency.toPrecision(2))}${block.loop_depth > 0 ? "  loop " + block.loop_depth : ""}`;
    shape("text", {x: box.x + 6, y: box.y + ROW - 2, class: "block-title"}, drawing.layers.blocks).textContent = title;
    rows[index].forEach(({node, text, instruction}, row) => {
      const place = {x: box.x + 1, y: box.y + 3 + (row + 1) * ROW, width: box.width - 2, height: ROW};
      drawItem(node, place, shorten(text, page.row_characters), "", instruction);
      if (node && !instruction) drawSatellites(node, place);
    });
    for (const next of block.successors) drawRoutedEdge(layout, block.nodes[0], blocks[next].nodes[0], next <= index ? "flow back" : "flow");
  });
  drawing.entry = layout.boxes.get(blocks[0].nodes[0]);
  drawing.edges = [];  // They join blocks, and take no part in a selection.
}

// Redraws, and keeps the selected node, or else the one nearest the middle, where it was on the screen.
function drawGraph() {
  const pane = camera.pane();
  const before = [...drawing.places].map(([id, box]) => ({id, point: camera.toScreen(box)}));
  const distance = ({id, point}) => id === state.selection.node ? -1 : Math.hypot(point.x - pane.width / 2, point.y - pane.height / 2);
  before.sort((a, b) => distance(a) - distance(b));

  byId("scene").replaceChildren();
  for (const name of ["edges", "blocks", "nodes", "satellites", "overlay"]) drawing.layers[name] = shape("g", {}, byId("scene"));
  const sea = state.sea && layoutOf("sea");
  Object.assign(drawing, {items: [], edges: [], places: new Map(), isSea: Boolean(sea), entry: sea?.boxes?.get(0)});
  sea ? drawSea(sea) : drawBlocks();

  const anchor = before.find(({id}) => drawing.places.has(id));
  anchor ? camera.hold(drawing.places.get(anchor.id), anchor.point) : camera.fit(0.8);
}

// The selected node's own edges, where the picture does not already have them.
function drawOverlay(node) {
  const {compilation, phase} = state;
  for (const user of [node, ...phase.users.get(node.id) ?? []]) {
    for (const {id, kind} of compilation.inputsOf(user)) {
      const [from, to] = [drawing.places.get(id), drawing.places.get(user.id)];
      const isDrawn = drawing.isSea && user.block !== NONE && phase.byId.get(id)?.block !== NONE;
      if (!from || !to || isDrawn || (user !== node && id !== node.id) || (kind === "control" && !drawing.isSea)) continue;
      shape("path", {d: curveBeside(from, to), class: `edge near ${user.block === NONE ? "state" : kind}`}, drawing.layers.overlay);
    }
  }
}

function lightGraph(reveals) {
  const {phase, selection} = state;
  const near = new Set(selection.nodes);
  for (const id of selection.nodes) {
    for (const input of phase.byId.get(id)?.inputs ?? []) near.add(input);
    for (const user of phase.users.get(id) ?? []) near.add(user.id);
  }
  const dims = state.spotlight && near.size > 0;
  const lit = [];
  for (const {id, box, element, instruction} of drawing.items) {
    const isLit = selection.nodes.has(id) || Boolean(instruction && isInstructionLit(instruction));
    if (isLit) lit.push(box);
    element.classList.toggle("lit", isLit);
    element.classList.toggle("selected", id !== NONE && id === selection.node);
    element.classList.toggle("dim", dims && !isLit && (id === NONE || !near.has(id)));
  }
  for (const {from, to, element} of drawing.edges) {
    const isNear = selection.nodes.has(from) || selection.nodes.has(to);
    element.classList.toggle("near", isNear);
    element.classList.toggle("dim", dims && !isNear);
  }
  drawing.layers.overlay.replaceChildren();
  if (phase.byId.has(selection.node)) drawOverlay(phase.byId.get(selection.node));
  if (reveals) camera.reveal(selection.node !== NONE && drawing.places.has(selection.node) ? [drawing.places.get(selection.node)] : lit);
}
