// What the user has chosen. Every change goes through update(), which redraws the views.

const untouched = () => ({ range: wholeRun(), filters: {}, zoom: [], chosen: null, matches: null });
const state = { ...untouched(), inverted: false };
let selection = everything;

const timeline = new Timeline((range) => update({ range }), toggleFilter);
const flameGraph = new FlameGraph((zoom) => update({ zoom, chosen: zoom.at(-1) ?? null }));
const functionTable = new FunctionTable((chosen) => update({ chosen }));
const sourceLines = new SourceLines();

function update(changes) {
  Object.assign(state, changes);
  if (changes.range || changes.filters) selection = select(state.range, state.filters);
  timeline.draw(state);
  flameGraph.draw(selection, state);
  functionTable.draw(selection, state);
  sourceLines.draw(selection, state);
  showSelection();
}

function showSelection() {
  const { range, filters, matches } = state;
  const limits = Object.entries(filters).map(([label, value]) => profile.labels[label][value]);
  if (range.end - range.start < slices.length)
    limits.unshift(`${timeline.sliceText(range.start)} to ${timeline.sliceText(range.end)}`);
  const whole = samplesText(everything.samples);
  byId("selection").textContent = limits.length
    ? [`${NUMBERS.format(selection.samples)} of ${whole}`, ...limits].join(" · ")
    : whole;

  const matched =
    matches &&
    sumOf(
      selection.members.filter((stack) => stack.frames.some((id) => matches[id])),
      selection.counts,
    );
  byId("matches").textContent = matches
    ? `Matches: ${samplesText(matched)}, ${percent(matched / (selection.samples || 1))}`
    : "";
  byId("invert").ariaPressed = state.inverted;
}

function toggleFilter(label, value) {
  const { [label]: present, ...others } = state.filters;
  update({ filters: present === value ? others : { ...others, [label]: value } });
}

// Text between slashes is a regular expression, if it is a valid one. All else is plain text.
function patternOf(query) {
  const plain = new RegExp(query.replace(/\W/g, "\\$&"), "i");
  try {
    return /^\/.+\/$/.test(query) ? new RegExp(query.slice(1, -1), "i") : plain;
  } catch {
    return plain;
  }
}

function search() {
  const query = byId("search").value;
  const pattern = patternOf(query);
  update({ matches: query ? functions.map(({ name }) => pattern.test(name)) : null });
}

function reset() {
  byId("search").value = "";
  update(untouched());
}

function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  byId("theme").ariaPressed = dark;
  timeline.paint();
}

const invert = () => update({ inverted: !state.inverted, zoom: [] });
const toggleDark = () => setDark(!document.documentElement.classList.contains("dark"));

function onKey(event) {
  const shortcuts = { "/": () => byId("search").select(), Escape: reset, i: invert, d: toggleDark };
  const typing = event.target === byId("search") && event.key !== "Escape";
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !shortcuts[event.key]) return;
  event.preventDefault();
  shortcuts[event.key]();
}

function stacksText(account) {
  const flaws = ["approximate", "cut", "corrupt"].filter((flaw) => account[flaw]);
  return (
    flaws.map((flaw) => `${NUMBERS.format(account[flaw])} ${flaw}`).join(", ") ||
    (account.depth ? "whole" : "none")
  );
}

// What the capture does not tell is null, and shows as unknown.
function accountEntries(account) {
  const known = (value, format = NUMBERS.format) => (value === null ? "unknown" : format(value));
  return [
    ["Clock", account.clock],
    ["Rate", known(account.rate, (rate) => `${NUMBERS.format(Math.round(rate))} Hz`)],
    ["Duration", known(account.duration, (seconds) => `${seconds.toFixed(3)} s`)],
    ["Taken", known(account.taken)],
    ["Kept", known(account.kept)],
    ["Overwritten", known(account.overwritten)],
    ["Dropped", known(account.dropped)],
    ["Lost", known(account.lost)],
    ["Missed", known(account.missed)],
    ["Overhead", known(account.overhead, (points) => percent(points / 100))],
    ["Stacks", stacksText(account)],
    ["Capture", account.complete ? "complete" : "incomplete"],
  ];
}

function showRun() {
  document.title = `${profile.title} · pcsamp`;
  byId("title").textContent = profile.title;
  for (const [label, value] of accountEntries(profile.account))
    byId("account").append(element("div", {}, element("dt", {}, label), element("dd", {}, value)));
  for (const warning of profile.warnings) byId("warnings").append(element("li", {}, warning));
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
systemIsDark.onchange = () => setDark(systemIsDark.matches);
byId("search").oninput = search;
byId("reset").onclick = reset;
byId("theme").onclick = toggleDark;
byId("invert").onclick = invert;
byId("all-lines").onclick = () => update({ chosen: null });
document.onkeydown = onKey;
window.onresize = () => {
  flameGraph.draw(selection, state);
  timeline.paint();
};

showRun();
update({});
setDark(systemIsDark.matches);
