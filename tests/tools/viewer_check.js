// Appended to the page of Demo::sum. It works the viewer as a user would, and leaves its findings in the page.
{
  const problems = [];
  const expect = (holds, what) => holds || problems.push(what);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const withText = (selector, text) => all(selector).find((each) => each.textContent.includes(text));
  const click = (target) => target.dispatchEvent(new MouseEvent("click", {bubbles: true}));
  const press = (key, target = document.body) => target.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const text = (id) => document.getElementById(id).textContent;

  press("Home");
  expect(text("caption").startsWith("After Parsing"), "Home goes to the first phase");
  click(withText("#source .row", "sum += twice(value)"));
  for (const pane of ["#bytecode", "#graph", "#assembly"]) expect(all(`${pane} .lit`).length > 0, `a source line lights ${pane}`);
  expect(withText("#source .lit", "value * 2"), "a call lights the inlined method's source");

  click(withText("#graph .node", "LoadI"));
  expect(text("panel").includes("Reads its slice") && text("panel").includes("History"), "a node has a meaning and a history");
  expect(withText("#bytecode .lit", "iaload"), "a node lights its bytecode");
  press("n");
  expect(all("#graph .dim").length > 0, "the spotlight dims other nodes");
  press("n");

  press("d");
  const captions = new Set();
  let marks = 0;
  for (const view of ["blocks", "sea"]) {
    press("Home");
    for (let steps = all("#phases button").length; steps > 0; steps--) {
      captions.add(text("caption").split(":")[0]);
      expect(all("#graph .node").length > 5, `the ${view} view draws ${text("caption")}`);
      marks += all("#graph .added, #graph .changed, #graph .removed").length;
      press("ArrowRight");
    }
    press("v");
  }
  expect(captions.size === all("#phases button").length && captions.has("Final Code"), "the arrow keys reach every phase");
  expect(marks > 0, "the diff marks nodes");

  press("Home");
  const plain = all("#graph .node").length;
  press("c");
  press("s");
  expect(withText("#graph .node", "FrameState") && all("#graph .node").length > plain, "constants and states appear when wanted");

  const search = document.getElementById("search");
  search.value = "phi";
  search.dispatchEvent(new Event("input"));
  expect(/^[1-9]\d* found$/.test(text("found")), "search counts its matches");
  press("Enter", search);
  expect(withText("#graph .selected", "Phi"), "Enter selects a match");

  click(withText("#tabs button", "Inlining"));
  expect(text("panel").includes("Demo::twice"), "the inlining tree names the callee");
  expect(performance.getEntriesByType("resource").length === 0, "the page fetches nothing");
  document.body.replaceChildren(problems.length === 0 ? "ALL " + "PASSED" : problems.join("; "));
}
