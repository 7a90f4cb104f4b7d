// Show the cursor and the selection, and keep the buttons in step with them.

import { byId, counted, element } from "./elements.js";
import { rangeOf, runAt } from "./prose.js";
import { save } from "./saving.js";
import { marksIn, opening, passageAt, state, stopAt, uncertainCuts } from "./state.js";

const tool = (key) => document.querySelector(`header [data-key="${key}"]`);

export function drawCursor() {
  state.cursor = stopAt(state.cursor);
  document.querySelector(".sentence.current")?.classList.remove("current");
  runAt(state.cursor).parentNode.classList.add("current");
  const disputed = state.review?.queue === "dispute" && !state.review.isDone && state.review.item;
  highlight("selected", state.selection);
  highlight("disputed", disputed && [disputed.at, disputed.to]);
}

function highlight(name, extent) {
  if (extent) CSS.highlights.set(name, new Highlight(rangeOf(...extent)));
  else CSS.highlights.delete(name);
}

export function drawTools() {
  const { type, resumed, link, grade } = passageAt(state.cursor);
  const pressed = { s: type === "SDS", t: type === "ST", n: type === "non-scene" && !state.isUncut, r: resumed };
  Object.assign(pressed, { f: link === "analepsis", p: link === "prolepsis", a: link === "concurrent" });
  for (const number of [1, 2, 3]) pressed[`grade${number}`] = grade === number;
  for (const [key, isPressed] of Object.entries(pressed)) tool(key).ariaPressed = Boolean(isPressed);
  tool("Ctrl+z").disabled = !state.canUndo;
  tool("Ctrl+y").disabled = !state.canRedo;
  const problems = state.notes.filter(({ kind }) => kind === "problem");
  for (const [key, items, noun] of [["e", problems, "problem"], ["d", state.disputes, "dispute"], ["u", uncertainCuts(), "uncertain cut"]]) {
    tool(key).hidden = !items.length;
    tool(key).firstChild.textContent = counted(items.length, noun);
  }
  byId("finished").textContent = state.finished.length ? `Finished: ${state.finished.join(", ")}` : "Finish";
  byId("finished").className = state.finished.length ? "done" : "";
  drawWordCard();
}

function drawWordCard() {
  const card = byId("words");
  card.hidden = !state.selection || state.readOnly;
  if (card.hidden) return;
  const marks = [...state.marks.values()];
  const names = new Set(marks.map(({ name }) => name).filter(Boolean));
  byId("cast").replaceChildren(...[...names].map((value) => element("option", { value })));
  const shown = marksIn(...state.selection).sort((a, b) => a.pieces[0][0] - b.pieces[0][0] || a.id.slice(1) - b.id.slice(1));
  const [list, ids] = [card.querySelector("ul"), shown.map(({ id }) => id).join()];
  const isInUse = list.ids === ids && list.contains(document.activeElement); // new rows would turn a name into commands
  if (!isInUse) Object.assign(list, { ids }).replaceChildren(...shown.slice(0, 8).map(markRow));
  // Above the words if there is room, since reading goes on below them.
  const box = rangeOf(...state.selection).getBoundingClientRect();
  const above = box.top - card.offsetHeight - 8;
  const top = above > document.querySelector("header").offsetHeight ? above : box.bottom + 8;
  const left = Math.min((box.left + box.right - card.offsetWidth) / 2, document.body.clientWidth - card.offsetWidth - 8);
  Object.assign(card.style, { left: `${Math.max(8, left)}px`, top: `${scrollY + top}px` });
}

function markRow({ id, type, pieces, name }) {
  const quote = pieces.map((piece) => opening(...piece)).join(" … ");
  const field = element("input", { value: name ?? "", placeholder: "Name, with =", ariaLabel: "Name", maxLength: 200 });
  field.setAttribute("list", "cast");
  field.onchange = () => save({ action: "SetName", id, name: field.value });
  field.onkeydown = ({ key }) => {
    if (key === "Escape") field.value = state.marks.get(id)?.name ?? "";
    if (key === "Escape" || key === "Enter") byId("prose").focus({ preventScroll: true });
  };
  const remove = element("button", { onclick: () => save({ action: "RemoveMarks", ids: [id] }) }, "Remove");
  return element("li", {}, element("span", { className: `run ${type}` }, type), element("q", {}, quote), type === "Character" && field, remove);
}
