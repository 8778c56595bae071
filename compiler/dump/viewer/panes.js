// The listings around the graph: source, bytecode, assembly, and the panel with its tabs.

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children);
  return made;
}

function button(text, isPressed, onClick) {
  const made = element("button", "", text);
  made.setAttribute("aria-pressed", isPressed);
  made.onclick = onClick;
  return made;
}

const heading = (text) => element("div", "heading", text);
const prose = (text) => element("div", "prose", text);
const comment = (text) => element("span", "comment", text);
const gutter = (text) => element("span", "gutter", text);

// `choose` changes the selection. `isLit` is given the selected positions with their callers.
function row(children, choose, isLit) {
  const made = element("div", "row", ...children);
  made.isLit = isLit;
  made.onclick = () => {
    choose();
    showSelection();
  };
  return made;
}

function placeRow(children, place) {
  const matches = (link) => link.method === place.method && (place.bci === undefined ? link.line === place.line : link.bci === place.bci);
  const key = place.bci === undefined ? `${place.method} line ${place.line}` : `${place.method} bci ${place.bci}`;
  return row(children, () => selectWhere(matches), (keys) => keys.has(key) || Boolean(state.selection.matches?.(place)));
}

function fill(id, rows) {
  const all = document.createDocumentFragment();
  for (const each of rows) all.append(each);
  byId(id).replaceChildren(all);
}

function fillListings() {
  const {methods, code} = state.compilation;
  const perMethod = (rowsOf) => methods.flatMap((method, index) => {
    const rows = rowsOf(method, index);
    return rows.length > 0 ? [heading(method.name), ...rows] : [];
  });
  fill("source", perMethod((method, index) => {
    const indent = Math.min(...method.source.map((text) => text.search(/\S/)).filter((column) => column >= 0));
    return method.source.map((text, offset) => {
      const line = method.first_line + offset;
      return placeRow([gutter(line), text.slice(indent)], {method: index, line});
    });
  }));
  const hasSource = byId("source").hasChildNodes();
  if (!hasSource) fill("source", [prose("None was found. See --source-path.")]);
  byId("source").parentElement.classList.toggle("empty", !hasSource);
  fill("bytecode", perMethod((method, index) => method.bytecodes.map(({bci, line, text}) =>
    placeRow([gutter(bci), text], {method: index, bci, line}))));
  fill("assembly", code.flatMap((instruction, index) => {
    const text = instruction.text === "data" ? `data ${instruction.bytes}` : instruction.text;
    const made = row([gutter(instruction.offset.toString(16).padStart(4, "0")), text, comment(instruction.comment && `  ; ${instruction.comment}`)],
                     () => selectInstruction(instruction), () => isInstructionLit(instruction));
    if (code[index - 1]?.block === instruction.block) return [made];
    return [heading(instruction.block === NONE ? "out of line" : `B${instruction.block}`), made];
  }));
}

function selectInstruction(instruction) {
  instruction.node === NONE ? selectPosition(instruction.position) : selectNode(instruction.node);
}

function lightListings() {
  const keys = new Set();
  for (const position of state.selection.positions) {
    for (const link of state.compilation.chain(position)) keys.add(`${link.method} line ${link.line}`).add(`${link.method} bci ${link.bci}`);
  }
  for (const pane of ["source", "bytecode", "assembly"].map(byId)) {
    const lit = [...pane.children].filter((child) => child.isLit && child.classList.toggle("lit", child.isLit(keys)));
    const isSeen = (child) => child.offsetTop >= pane.scrollTop && child.offsetTop + ROW <= pane.scrollTop + pane.clientHeight;
    if (lit.length > 0 && !lit.some(isSeen)) pane.scrollTop = lit[0].offsetTop - pane.clientHeight / 3;
  }
}

function nodeRow(label, node) {
  return row([comment(label.padEnd(10)), `n${node.id} ${shorten(node.row, 120)}`], () => selectNode(node.id));
}

function describeRule(rule, id) {
  if (rule.node === rule.replacement) return `changed by ${rule.rule}`;
  if (rule.node === id) return rule.replacement === NONE ? `removed by ${rule.rule}` : `replaced with n${rule.replacement} by ${rule.rule}`;
  return `stands for ${rule.node_name}${rule.node === NONE ? "" : " n" + rule.node} by ${rule.rule}`;
}

function nodePanel() {
  const {compilation, phase, selection: {node: id}} = state;
  const home = phase.byId.has(id) ? phase : compilation.steps.findLast((step) => step.byId.has(id));
  if (!home) return [prose("Select a node to see its type, its meaning and its history.")];
  const node = home.byId.get(id);
  const fact = (name, text) => text ? [element("div", "row", comment(name.padEnd(10)), text)] : [];
  return [
    heading(`n${id} ${node.name}${home === phase ? "" : ` (not in this phase; as in ${home.name})`}`),
    prose(compilation.opcodes[node.op].meaning.replaceAll("`", "")),
    ...fact("detail", node.detail),
    ...fact("type", node.type),
    ...fact("from", compilation.chain(node.position).map((link) => compilation.location(link)).join(" < ")),
    ...compilation.inputsOf(node).filter((input) => home.byId.has(input.id)).map((input) => nodeRow(input.name, home.byId.get(input.id))),
    ...(home.users.get(id) ?? []).map((user) => nodeRow("used by", user)),
    heading("History"),
    ...compilation.history(id).map((event) => {
      const parts = [event.change, ...new Set(event.rules.map((rule) => describeRule(rule, id)))];
      return row([comment(`${event.phase.name}: `), parts.filter(Boolean).join("; ")], () => showPhase(event.phase));
    }),
  ];
}

function changesPanel() {
  const {compilation, phase} = state;
  const counts = new Map();
  for (const {rule} of phase.rules) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  const changed = [...compilation.removedBy(phase), ...phase.nodes].filter((node) => node.block !== NONE && compilation.change(phase, node.id));
  return [
    heading(counts.size > 0 ? `Rules in ${phase.name}` : `${phase.name} used no named rule`),
    ...[...counts].map(([name, count]) => row([gutter(count), name], () => {
      const ids = phase.rules.filter((rule) => rule.rule === name).flatMap((rule) => [rule.node, rule.replacement]);
      state.selection = {node: NONE, nodes: new Set(ids.filter((id) => id !== NONE)), positions: new Set(), matches: null};
    })),
    heading("Nodes"),
    ...changed.map((node) => nodeRow(compilation.change(phase, node.id), node)),
  ];
}

// A click selects what a remark is about: for a call, the inlined body or the intrinsic's expansion.
function remarksPanel(wantsCalls) {
  const remarks = state.compilation.remarks.filter(({topic}) => (topic === "inlining" || topic === "intrinsic") === wantsCalls);
  if (remarks.length === 0) return [prose(wantsCalls ? "The method makes no calls." : "There are no remarks.")];
  return remarks.map((remark) => {
    const frame = remark.frames[0];
    const place = !frame ? "" : frame.line === NONE ? `@${frame.bci}` : `${frame.file.split("/").at(-1)}:${frame.line}`;
    const mark = element("span", remark.applied ? "applied" : "declined", remark.applied ? "+ " : "\u2212 ");
    const made = row([mark, remark.text, comment(`  ${remark.topic}, ${place}`)], () => selectPosition(remark.position));
    made.style.paddingLeft = `${3 + (wantsCalls ? 2 * Math.max(0, remark.frames.length - 1) : 0)}ch`;
    made.style.textIndent = "-2ch";
    return made;
  });
}

const panels = {Node: nodePanel, Changes: changesPanel, Inlining: () => remarksPanel(true), Remarks: () => remarksPanel(false)};
if (page.comparison) panels.Comparison = () => [element("div", "row", page.comparison)];

function fillPanel() {
  fill("tabs", Object.keys(panels).map((name) => button(name, name === state.tab, () => {
    state.tab = name;
    fillPanel();
  })));
  fill("panel", panels[state.tab]());
}
