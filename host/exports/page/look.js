// What the views share: elements, numbers and colours.

const byId = (id) => document.getElementById(id);

// Children that are strings become text, never markup: names from a profile go through here.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function coloured(target, colour) {
  target.style.setProperty("--colour", colour);
  return target;
}

const NUMBERS = new Intl.NumberFormat("en-US");
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const samplesText = (count) => `${NUMBERS.format(count)} sample${count === 1 ? "" : "s"}`;
const baseName = (path = "") => path.slice(path.lastIndexOf("/") + 1);
const originOf = (id) => functions[id].why ?? functions[id].file ?? "";

function intervalText(count, samples) {
  return wilsonInterval(count, samples)
    .map((end) => (100 * end).toFixed(2))
    .join(" – ");
}

const PALETTE = [
  "#ff8a5c",
  "#ffc247",
  "#5ec8b8",
  "#74b3f5",
  "#f58fb4",
  "#a8d164",
  "#b3a4f2",
  "#d9a877",
];
const OTHER_COLOUR = "hsl(36 var(--plain))";

// The hottest functions of the whole run keep one colour each, in every view.
const hottest = countBy(everything, (stack) => stack.leaf)
  .slice(0, PALETTE.length)
  .map(([id]) => id);

function functionColour(id) {
  return PALETTE[hottest.indexOf(id)] ?? `hsl(${18 + ((id * 11) % 30)} var(--plain))`;
}
