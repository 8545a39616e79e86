// What the panes share: elements, numbers and colours.

const byId = (id) => document.getElementById(id);

// Children that are strings become text, never markup: names from a profile go through here.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function coloured(target, colour) {
  target.style.setProperty("--colour", colour);
  return target;
}

// Replaces the contents, and gives the focus back to the button of the same `name`.
function refill(container, children) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  container.replaceChildren(fragment);
  for (const table of [container.closest("table"), ...container.querySelectorAll("table")])
    if (table) setTabStop(table);
  if (!focused) return;
  const heir = buttonsIn(container).find(({ name }) => name === focused.name);
  (heir ?? container.closest("[tabindex]"))?.focus({ preventScroll: true });
}

const NUMBERS = new Intl.NumberFormat("en-US");
const UNIT = profile.unit;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const countText = (count, plural) =>
  `${NUMBERS.format(count)} ${count === 1 ? plural.slice(0, -1) : plural}`;

// As in the terminal.
function durationText(nanoseconds) {
  const units = ["ns", "us", "ms", "s"];
  const scale = units.findLastIndex((_, power) => !power || nanoseconds >= 0.9995 * 1000 ** power);
  const value = nanoseconds / 1000 ** scale;
  return nanoseconds ? `${value.toFixed((value < 9.995) + (value < 99.95))} ${units[scale]}` : "0 s";
}

const amountText = profile.isTime ? durationText : NUMBERS.format;
const weightText = (weight) =>
  profile.isTime || profile.isEstimated ? `${amountText(weight)} ${UNIT}` : countText(weight, UNIT);

// QEMU's clock counts instructions, so it says little of the time that a real CPU would take.
const SECONDS =
  profile.account.clock === "outside"
    ? {
        head: "QEMU clock",
        suffix: " of QEMU’s clock",
        title: "On QEMU’s clock, by which every instruction is equally long",
      }
    : { head: "Time", suffix: "", title: "From the samples and their rate" };
const secondsText = (weight) => (weight ? durationText(weight * profile.period * 1e9) : "");
const secondsCell = (weight) =>
  profile.period &&
  element("td", { className: "faint seconds", title: SECONDS.title }, secondsText(weight));
const timeText = (time) => `${Number(time.toPrecision(7))} ${profile.timeUnit}`;

// To two places as printf has it, which takes the even digit at an exact half.
function points(share) {
  const value = 100 * share;
  return ((8 * value) % 2 === 1 ? Math.round(50 * value) / 50 : value).toFixed(2);
}

const percent = (weight, whole) => `${points(whole && weight / whole)}%`;
const intervalText = (count, samples) => wilsonInterval(count, samples).map(points).join(" – ");

function shareText(weight, whole) {
  const interval = !isSampled || !whole ? "" : `, 95% interval ${intervalText(weight, whole)}`;
  const seconds = profile.period ? `, ${secondsText(weight)}${SECONDS.suffix}` : "";
  return weightText(weight) + seconds + interval;
}

// "sh: parse.c (inlined)", as in the terminal.
function originOf(id) {
  const { program, file, note } = functions[id];
  const owner = program && (file ? `${program}:` : program);
  return [owner, file, note && `(${note})`].filter(Boolean).join(" ");
}

function shareCell(weight, whole, colour) {
  const cell = element("td", { className: "share" }, weight && percent(weight, whole));
  if (weight) cell.title = shareText(weight, whole);
  cell.style.setProperty("--share", percent(weight, whole));
  return coloured(cell, colour);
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
const NO_CODE_COLOUR = "hsl(220 var(--grey))"; // of [idle] and the like
const GOLDEN_ANGLE = 137.5; // hues this far apart stay distinct however many there are
const MOST_COLOURED = 24;

// The hottest functions of the whole run keep one colour each, in every pane.
const hottest = ranked(everything.functions)
  .filter((id) => everything.functions.self[id] && functions[id].isCode)
  .slice(0, PALETTE.length);

const FIRST_HUES = { task: 210, program: 30, mode: 150, mark: 265, cpu: 180 };
const hueOf = (label, value) => FIRST_HUES[label] + (value - 1) * GOLDEN_ANGLE;

function labelColour(label, value) {
  if (label === "program" && value === idleProgram) return NO_CODE_COLOUR;
  const isColoured = value > 0 && labelValues[label].indexOf(value) < MOST_COLOURED;
  return isColoured ? `hsl(${hueOf(label, value)} 48% 64%)` : OTHER_COLOUR;
}

// The others are pale, in the hue of their program.
function functionColour(id) {
  if (!functions[id].isCode || comparison) return NO_CODE_COLOUR;
  const program = Math.max(1, profile.labels.program.indexOf(functions[id].program));
  const hue = hueOf("program", program) - 12 + ((id * 11) % 30);
  return PALETTE[hottest.indexOf(id)] ?? `hsl(${hue} var(--plain))`;
}

function functionButton(id, onChoose) {
  const properties = { className: "swatch", name: id, onclick: () => onChoose(id) };
  return coloured(element("button", properties, functions[id].name), functionColour(id));
}
