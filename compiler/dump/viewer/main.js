// The controls, and what they redraw.

function showSelection(reveals = true) {
  lightGraph(reveals);
  lightListings();
  fillPanel();
}

function caption() {
  const {compilation, phase} = state;
  const parts = [`${phase.name}: ${phase.nodes.length} nodes in ${phase.blocks.length} blocks`];
  if (state.sea && !drawing.isSea) parts.push("too large for the sea view");
  if (byId("scene").querySelector(".far")) parts.push("long edges show when their node is selected");
  if (state.diff && phase.previous) {
    const count = (change) => phase.nodes.filter((node) => compilation.change(phase, node.id) === change).length;
    parts.push(`${count("added")} added (solid), ${count("changed")} changed (dashed), ${compilation.removedBy(phase).length} removed`);
  } else if (!phase.scheduled && !drawing.isSea) {
    parts.push("one possible schedule");
  }
  return parts.join(" \u00b7 ");
}

function fillPhases() {
  const items = [];
  for (const phase of state.compilation.phases) {
    if (phase.changed) {
      items.push(button(phase.name, phase === state.phase, () => showPhase(phase)));
      continue;
    }
    if (!items.at(-1).names) items.push(Object.assign(element("span", "folded"), {names: []}));
    const folded = items.at(-1);
    folded.textContent = `(${folded.names.push(phase.name)})`;
    folded.title = `Changed nothing: ${folded.names.join(", ")}`;
  }
  fill("phases", items);
}

function showPhase(phase) {
  if (!phase) return;
  state.phase = phase;
  drawGraph();
  fillPhases();
  byId("caption").textContent = caption();
  showSelection(false);
}

function showCompilation(compilation) {
  const {steps} = state.compilation = compilation;
  clearSelection();
  drawing.places = new Map();
  document.title = byId("title").textContent = compilation.method;
  byId("other").textContent = compilation === compilations[0] ? "First of two" : "Second of two";
  fillListings();
  showPhase(steps.find((step) => step.name === state.phase?.name) ?? steps.findLast((step) => !step.scheduled) ?? steps[0]);
}

function clearSelection() {
  state.selection = {node: NONE, nodes: new Set(), positions: new Set(), matches: null};
}

function toggle(id, setting = id) {
  state[setting] = !state[setting];
  byId(id).setAttribute("aria-pressed", state[setting]);
  if (setting === "diff" && state.diff) state.tab = "Changes";
  if (setting === "sea" && state.selection.node === NONE) drawing.places = new Map();
  showPhase(state.phase);
}

function step(direction) {
  const {steps} = state.compilation;
  showPhase(steps[steps.indexOf(state.phase) + direction]);
}

// Typing lights every match, and Enter goes from one to the next.
function search(advances) {
  const query = byId("search").value.trim().toLowerCase();
  const matches = (node) => /^n?\d+$/.test(query) ? node.id === Number(query.replace("n", ""))
                                                  : `${node.name} ${node.detail} ${node.type}`.toLowerCase().includes(query);
  const found = query ? state.phase.nodes.filter((node) => drawing.places.has(node.id) && matches(node)).map((node) => node.id) : [];
  const next = (found.indexOf(state.selection.node) + 1) % found.length;
  const hasNext = advances && found.length > 0;
  hasNext ? selectNode(found[next]) : clearSelection();
  state.selection.nodes = new Set(found);
  byId("found").textContent = !query ? "" : hasNext ? `${next + 1} of ${found.length}` : `${found.length} found`;
  showSelection();
}

const commands = {
  view: ["v", () => toggle("view", "sea")],
  diff: ["d", () => toggle("diff")],
  spotlight: ["n", () => toggle("spotlight")],
  constants: ["c", () => toggle("constants")],
  states: ["s", () => toggle("states")],
  fit: ["f", () => camera.fit()],
  other: ["o", () => showCompilation(compilations.find((each) => each !== state.compilation) ?? state.compilation)],
};

const keys = {
  ...Object.fromEntries(Object.values(commands)),
  "ArrowLeft": () => step(-1),
  "ArrowRight": () => step(1),
  "ArrowUp": () => camera.pan(0, 4 * ROW),
  "ArrowDown": () => camera.pan(0, -4 * ROW),
  "Home": () => showPhase(state.compilation.steps[0]),
  "End": () => showPhase(state.compilation.steps.at(-1)),
  "+": () => camera.zoom(1.25),
  "=": () => camera.zoom(1.25),
  "-": () => camera.zoom(0.8),
  "/": () => byId("search").select(),
  "Escape": () => {
    clearSelection();
    showSelection();
  },
};

function listenToKeys() {
  for (const [id, [, action]] of Object.entries(commands)) byId(id).onclick = action;
  byId("search").oninput = () => search(false);
  document.onkeydown = (event) => {
    if (event.target === byId("search")) {
      if (event.key === "Enter") search(true);
      if (event.key === "Escape") event.target.blur();
    } else if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      keys[event.key]();
    }
  };
}

function listenToPointer() {
  const graph = byId("graph");
  let dragged = 0;
  graph.onpointerdown = () => dragged = 0;
  graph.onpointermove = (event) => {
    if (event.buttons === 0) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    camera.pan(event.movementX, event.movementY);
  };
  graph.onclick = (event) => {
    if (dragged > 4) return;
    const item = event.target.closest(".node")?.item;
    !item ? clearSelection() : item.instruction ? selectInstruction(item.instruction) : selectNode(item.id);
    showSelection(false);
  };
  graph.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return camera.pan(-event.deltaX, -event.deltaY);
    const {left, top} = camera.pane();
    camera.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), event.clientX - left, event.clientY - top);
  }, {passive: false});
}

listenToKeys();
listenToPointer();
byId("other").hidden = !page.comparison;
if (page.comparison) state.tab = "Comparison";
showCompilation(compilations[0]);
