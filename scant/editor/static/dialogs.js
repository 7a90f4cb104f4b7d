// The few questions that the editor asks.

import { byId, counted, element, hint } from "./elements.js";
import { review } from "./review.js";
import { afterSaving, save } from "./saving.js";
import { opening, passageIndex, state } from "./state.js";

const LAYERS = { segments: "scenes", entities: "characters, times and locations", vdl: "visually descriptive language" };

/** Show a dialog. `then` gets the value of the button that closes it, unless that is empty. */
export function ask(dialog, then = () => {}) {
  dialog.onclick = ({ target }) => {
    const value = target.closest("button")?.value;
    if (value === undefined) return;
    dialog.close();
    byId("prose").focus({ preventScroll: true });
    if (value) then(value);
  };
  dialog.onkeydown = (event) => {
    const steps = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const controls = [...dialog.querySelectorAll("button, input")];
    if (steps) controls.at((controls.indexOf(event.target) + steps) % controls.length).focus();
    if (steps) event.preventDefault();
  };
  dialog.showModal();
  if (dialog.id === "keys") dialog.scrollTop = 0; // its one button, at the foot, has the focus
}

/** Each option is a value, a heading and a detail. */
function choose(question, options, then, preferred = 0) {
  const buttons = options.map(([value, heading, detail], index) =>
    element("button", { value, autofocus: index === preferred }, element("b", {}, heading), element("span", {}, detail)),
  );
  const cancel = element("footer", {}, element("button", { value: "" }, "Cancel"));
  byId("choice").replaceChildren(element("h2", {}, question), element("div", { className: "options" }, ...buttons), cancel);
  ask(byId("choice"), then);
}

export function askResumed(at) {
  const index = passageIndex(at);
  const here = state.passages[index];
  if (here.type !== "SDS") return hint("This passage is no scene. Make it one first.");
  const latest = new Map(); // each scene once, the one that was told last coming first
  for (let earlier = index - 1; earlier >= 0; earlier--) {
    const { scene, at } = state.passages[earlier];
    if (scene && !latest.has(scene)) latest.set(scene, [at, `Scene ${scene}`, opening(at, state.passages[earlier + 1].at)]);
  }
  if (!latest.size) return hint("This is the first scene, so none comes before it.");
  const options = [...(here.resumed ? [["new", "None", "This is a new scene."]] : []), ...latest.values()];
  // Straight after another scene, it is hardly that one that is resumed.
  const preferred = !here.resumed && latest.size > 1 && state.passages[index - 1].type === "SDS" ? 1 : 0;
  const resume = (value) => save({ action: "Resume", at, earlier: value === "new" ? null : Number(value) });
  choose("Which scene does this resume?", options, resume, preferred);
}

function countIn(layer) {
  if (layer === "segments") return state.passages.filter(({ type }) => type !== "non-scene").length;
  if (layer === "links") return countIn("segments");
  return [...state.marks.values()].filter(({ type }) => type.endsWith("VDL") === (layer === "vdl")).length;
}

export function askSuggestion() {
  const suggest = (layer, replace) => {
    let isSaved = false;
    save({ action: "Suggest", layer, replace }, () => (isSaved = true));
    afterSaving(() => isSaved && layer === "segments" && review("cut", 0)); // no edit may land on marks not yet seen
  };
  const options = Object.entries(LAYERS).map(([layer, words]) => [layer, `Suggest ${words}`, ""]);
  choose("Start from a model's marks", options, (layer) => {
    if (!countIn(layer)) return suggest(layer, false);
    const marked = counted(countIn(layer), layer === "segments" ? "segment" : "mark");
    const answers = [["", "Keep them", ""], ["yes", "Replace them", "Undo brings them back, until the editor is stopped."]];
    choose(`You have ${marked} there already`, answers, () => suggest(layer, true));
  });
}

export function askFinished() {
  const boxes = [...byId("finish").querySelectorAll("input")];
  for (const box of boxes) box.checked = state.finished.length ? state.finished.includes(box.value) : countIn(box.value) > 0;
  ask(byId("finish"), () => save({ action: "Finish", layers: boxes.filter((box) => box.checked).map((box) => box.value) }));
}

export async function toggleGuidelines() {
  const aside = byId("guidelines");
  aside.hidden = !aside.hidden;
  (aside.hidden ? byId("prose") : aside).focus({ preventScroll: true });
  // The server renders Markdown, and escapes any HTML in it.
  if (!aside.firstChild) aside.innerHTML = (await (await fetch("guidelines")).json()).html;
}
