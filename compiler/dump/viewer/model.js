// The recorded compilation, and what the user has chosen. Text from it reaches the page only as textContent.
"use strict";

const page = JSON.parse(document.getElementById("data").textContent);
const NONE = -1;
const byId = (id) => document.getElementById(id);

function addTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

// The page holds only the nodes that a phase touched. The others come from the phase before.
function restoreNodes(phase) {
  const blockOf = new Map(phase.blocks.flatMap((block, index) => block.nodes.map((id) => [id, index])));
  phase.touched = new Set(phase.nodes.map((node) => node.id));
  phase.byId = new Map();
  for (const node of [...phase.previous?.nodes ?? [], ...phase.nodes]) phase.byId.set(node.id, {...node, block: blockOf.get(node.id) ?? NONE});
  for (const id of phase.removed) phase.byId.delete(id);
  phase.nodes = [...phase.byId.values()];
}

class Compilation {
  constructor(data) {
    Object.assign(this, data);
    this.emitters = new Set(this.code.map((instruction) => instruction.node));
    this.steps = [];  // The phases that changed something.
    this.phases.forEach((phase, index) => {
      phase.index = index;
      if (!phase.changed) return;
      phase.previous = this.steps.at(-1);
      restoreNodes(phase);
      phase.users = new Map();
      for (const node of phase.nodes) {
        for (const input of new Set(node.inputs)) addTo(phase.users, input, node);
      }
      this.steps.push(phase);
    });
  }

  // A position and its callers, innermost first.
  chain(position) {
    const links = [];
    for (let link = this.positions[position]; link; link = this.positions[link.caller]) links.push(link);
    return links;
  }

  location(link) {
    const method = this.methods[link.method];
    return link.line === NONE ? `${method.name}@${link.bci}` : `${method.name}:${link.line}`;
  }

  // The last named input of an opcode stands for all further ones.
  inputsOf(node) {
    const opcode = this.opcodes[node.op];
    const names = opcode.inputs.replace(/[?.]/g, "").split(" ");
    const inputs = node.inputs.map((id, slot) => {
      const named = Math.min(slot, opcode.edges.length - 1);
      return {id, name: names[named], kind: opcode.edges[named]};
    });
    return inputs.filter((input) => input.id !== NONE);
  }

  // "added", "changed", "removed", or "" if the phase left the node alone.
  change(phase, id) {
    if (!phase.previous) return "";
    const [before, after] = [phase.previous.byId.get(id), phase.byId.get(id)];
    if (!before || !after) return after ? "added" : before ? "removed" : "";
    return phase.touched.has(id) ? "changed" : "";
  }

  removedBy(phase) {
    return phase.removed.map((id) => phase.previous.byId.get(id));
  }

  // For each phase that touched the node: what became of it, and by which rules.
  history(id) {
    const events = [];
    for (const phase of this.steps) {
      const change = phase.previous ? this.change(phase, id) : phase.byId.has(id) ? "added" : "";
      const rules = phase.rules.filter((rule) => rule.node === id || rule.replacement === id);
      if (change || rules.length > 0) events.push({phase, change, rules});
    }
    return events;
  }
}

const compilations = page.compilations.map((data) => new Compilation(data));

const state = {
  compilation: compilations[0],
  phase: null,
  sea: false,
  diff: false,
  spotlight: false,
  constants: false,
  states: false,
  tab: "Remarks",
  // What is lit: the ids of nodes, the indices of positions, and the one node that was chosen, if any.
  selection: {node: NONE, nodes: new Set(), positions: new Set(), matches: null},
};

function selectNode(id) {
  const node = state.compilation.steps.map((phase) => phase.byId.get(id)).findLast(Boolean);
  const position = (state.phase.byId.get(id) ?? node)?.position;
  state.selection = {node: id, nodes: new Set([id]), positions: new Set([position]), matches: null};
  state.tab = "Node";
}

// Selects all that came from a bytecode or a line, inlined calls included. `matches` tests one position.
function selectWhere(matches) {
  const {positions, steps} = state.compilation;
  const chosen = new Set(positions.map((_, index) => index).filter((index) => state.compilation.chain(index).some(matches)));
  const nodes = steps.flatMap((phase) => phase.nodes.filter((node) => node.block !== NONE && chosen.has(node.position)));
  state.selection = {node: NONE, nodes: new Set(nodes.map((node) => node.id)), positions: chosen, matches};
}

function selectPosition(index) {
  const describe = (position) => JSON.stringify(position);
  const wanted = describe(state.compilation.positions[index]);
  selectWhere((link) => describe(link) === wanted);
}

function isInstructionLit(instruction) {
  const {node, positions} = state.selection;
  // A node that was folded into another's instruction has none of its own.
  return node !== NONE && state.compilation.emitters.has(node) ? instruction.node === node : positions.has(instruction.position);
}
