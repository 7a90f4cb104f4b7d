// What each key does. The buttons name these keys too.

import * as cursor from "./cursor.js";
import { ask, askFinished, askResumed, askSuggestion, toggleGuidelines } from "./dialogs.js";
import { byId, hint } from "./elements.js";
import { acceptCut, closeReview, nextProblem, settle, step } from "./review.js";
import { afterSaving, save } from "./saving.js";
import { marksIn, passageAt, sentenceAt, state, stopAt } from "./state.js";

/** Nothing is changed out of sight. */
function saveInView(edit) {
  if (!state.selection) cursor.goTo(state.cursor);
  save(edit);
}

const words = () => state.selection ?? sentenceAt(state.cursor);

function toggleCut() {
  const at = state.selection?.[0] ?? state.cursor;
  cursor.goTo(at);
  const from = state.cursor; // a cut inside a sentence makes a new place for it
  save({ action: "ToggleCut", at }, () => state.cursor === from && !state.selection && cursor.select(null, at));
}

function nudge(steps) {
  const edit = () => {
    const { at } = passageAt(state.cursor);
    return { action: "MoveCut", at, to: stopAt(at, steps) ?? at };
  };
  save(edit, ({ to }) => cursor.goTo(to));
}

function setType(type) {
  const [at, to] = state.selection ?? [state.cursor, null];
  cursor.goTo(at);
  save({ action: "SetType", type, at, to });
}

function addMark(type, apart = false) {
  if (!state.selection && type !== "VDL") return hint("Select some words first: drag over them, or press W.");
  const [at, to] = words();
  saveInView({ action: "AddMark", type, at, to, apart });
  // The mouse needs the words under the card again. Keys go on from the selection, and a Character gets a name.
  if (!getSelection().isCollapsed && type !== "Character") cursor.goTo(at);
}

function removeMarks() {
  const [start, end] = words();
  saveInView(() => {
    const under = marksIn(start, end);
    const exact = under.filter(({ pieces }) => pieces.some((piece) => piece[0] === start && piece[1] === end));
    return { action: "RemoveMarks", ids: (exact.length ? exact : under).map(({ id }) => id) };
  });
}

function grade(number) {
  const at = state.cursor;
  saveInView(() => ({ action: "SetGrade", at, grade: (passageAt(at).grade !== number && number) || null }));
}

function digit(number) {
  if (state.review?.queue === "dispute" && !state.review.isDone) settle(number);
  else if (number <= 3) grade(number);
}

function name() {
  const fields = [...byId("words").querySelectorAll("input")];
  const field = fields.find(({ value }) => !value) ?? fields[0];
  if (field && state.selection) field.select(), field.focus();
  else hint("Select a Character first.");
}

function undo(action) {
  save({ action }, () => state.changed !== null && cursor.goTo(state.changed));
}

const link = (type) => saveInView({ action: "ToggleLink", at: state.cursor, type });

export const COMMANDS = {
  ArrowRight: () => cursor.catchUp() || cursor.sideways(1),
  ArrowLeft: () => cursor.catchUp() || cursor.sideways(-1),
  ArrowDown: () => cursor.catchUp() || cursor.byParagraph(1),
  ArrowUp: () => cursor.catchUp() || cursor.byParagraph(-1),
  "Shift+ArrowRight": () => cursor.extendByWord(1),
  "Shift+ArrowLeft": () => cursor.extendByWord(-1),
  "Shift+ArrowDown": () => cursor.extendBySentence(1),
  "Shift+ArrowUp": () => cursor.extendBySentence(-1),
  "]": () => afterSaving(() => cursor.byPassage(1)),
  "[": () => afterSaving(() => cursor.byPassage(-1)),
  Home: () => cursor.goTo(state.stops[0]),
  End: () => cursor.goTo(state.stops.at(-1)),
  w: cursor.firstWord,
  Escape: () => {
    if (!state.selection) closeReview();
    getSelection().removeAllRanges();
    cursor.select(null);
    byId("prose").focus({ preventScroll: true });
  },

  Enter: toggleCut,
  h: () => saveInView({ action: "MoveCut", to: state.cursor }),
  ",": () => nudge(-1),
  ".": () => nudge(1),
  s: () => setType("SDS"),
  t: () => setType("ST"),
  n: () => setType("non-scene"),
  r: (at = state.cursor) => afterSaving(() => askResumed(at)),
  f: () => link("analepsis"),
  p: () => link("prolepsis"),
  a: () => link("concurrent"),
  ...Object.fromEntries(Array.from({ length: 10 }, (_, number) => [number, () => digit(number)])),
  ...Object.fromEntries([1, 2, 3].map((number) => [`grade${number}`, () => grade(number)])),

  c: () => addMark("Character"),
  m: () => addMark("Time"),
  l: () => addMark("Location"),
  v: () => addMark("VDL"),
  i: () => addMark("IVDL"),
  "Shift+i": () => addMark("IVDL", true),
  "=": () => afterSaving(name),
  Delete: removeMarks,
  Backspace: removeMarks,

  b: () => afterSaving(askSuggestion),
  u: () => step("cut", 1),
  "Shift+u": () => step("cut", -1),
  y: acceptCut,
  d: () => step("dispute", 1),
  "Shift+d": () => step("dispute", -1),
  e: () => nextProblem(1),
  "Shift+e": () => nextProblem(-1),
  "Ctrl+z": () => undo("Undo"),
  "Ctrl+y": () => undo("Redo"),
  "Ctrl+Shift+z": () => undo("Redo"),
  "Ctrl+Enter": () => afterSaving(askFinished),
  g: toggleGuidelines,
  "?": () => ask(byId("keys")),
};

/** A sign counts as itself, whichever of Shift and AltGr it needs. A letter of another script counts by its place. */
export function keyOf(event) {
  const typed = /^(?!\p{Script=Latin})\p{L}$/u.test(event.key) ? event.code.replace("Key", "") : event.key;
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const isSign = /^[^a-z]$/.test(key);
  if (isSign && event.getModifierState("AltGraph")) return key;
  if (event.altKey) return isSign && !event.metaKey && !/\d/.test(key) ? key : "";
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.shiftKey && !isSign ? "Shift+" : ""}${key}`;
}
