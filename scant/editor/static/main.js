// Open the document, and join the parts.

import { COMMANDS, keyOf } from "./commands.js";
import { goTo } from "./cursor.js";
import { byId, hint } from "./elements.js";
import { watchMouse } from "./mouse.js";
import { drawNearBlocks, setProse } from "./prose.js";
import { drawReview, followReview } from "./review.js";
import { isBehind, openDocument } from "./saving.js";
import { state } from "./state.js";
import { drawCursor, drawTools } from "./tools.js";

const NATIVE = { "button, a": /^Enter$/, aside: /^(Arrow|Home|End|Enter)/, "input, dialog": /^/ };

function onKey(event) {
  const key = keyOf(event);
  const isNative = Object.entries(NATIVE).some(([where, keys]) => event.target.closest(where) && keys.test(key));
  if (isNative || !Object.hasOwn(COMMANDS, key)) return;
  event.preventDefault();
  if (isBehind()) return;
  if (!event.repeat || /Arrow|Ctrl\+[yz]|^[\][,.]$/.test(key)) COMMANDS[key](); // a held key must not toggle
}

function draw() {
  drawCursor();
  drawTools();
  drawReview();
}

if ((await openDocument()) && state.sentences.length) {
  setProse();
  watchMouse();
  addEventListener("keydown", onKey);
  addEventListener("click", ({ target, detail }) => {
    const key = target.closest("[data-key]")?.dataset.key;
    if (detail < 2 || !/^(\d|y)$/.test(key)) COMMANDS[key]?.(); // a double click must not decide the next one too
  });
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("header button, .card button")) return;
    event.preventDefault(); // the keys stay with the prose
    byId("prose").focus({ preventScroll: true });
  });
  addEventListener("moved", draw);
  addEventListener("drawn", drawCursor);
  addEventListener("edited", () => {
    followReview();
    drawNearBlocks();
    draw();
  });
  // A reload comes back to the same place.
  addEventListener("pagehide", () => sessionStorage.setItem(location.href, state.cursor));
  history.scrollRestoration = "manual";
  byId("prose").focus({ preventScroll: true });
  goTo(Number(sessionStorage.getItem(location.href) ?? state.cursor));
  if (!state.readOnly && state.isUncut) hint("Click between two sentences where a new scene starts. Press ? for the keys.");
}
