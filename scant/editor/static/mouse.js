// Clicks, drags and selections in the prose.

import { select } from "./cursor.js";
import { byId } from "./elements.js";
import { offsetsOf, runAt } from "./prose.js";
import { review } from "./review.js";
import { save } from "./saving.js";
import { sentenceAt, state } from "./state.js";

let press = null; // where the button went down in the prose

/** The gap that a dragged cut would land in. */
function landing({ clientX, clientY }) {
  const under = document.elementFromPoint(clientX, clientY);
  if (under?.matches(".gap")) return under.at;
  if (!under?.matches("#prose .run")) return undefined;
  const caret = document.caretPositionFromPoint?.(clientX, clientY)?.offset ?? 0;
  const [start, end] = sentenceAt(under.at);
  return under.at + caret - start < end - under.at - caret || end === state.length ? start : end;
}

function showLanding(at) {
  document.querySelector(".landing")?.classList.remove("landing");
  if (at !== undefined) runAt(at).querySelector(".gap")?.classList.add("landing");
}

function release(event) {
  const { target, isDrag } = press;
  press = null;
  showLanding();
  const chosen = getSelection();
  if (target.matches(".cut") && isDrag) {
    const to = landing(event);
    if (to !== undefined) select(null, to), save({ action: "MoveCut", at: target.at, to });
  } else if (!chosen.isCollapsed) {
    select(offsetsOf(chosen.getRangeAt(0)));
  } else if (target.matches(".gap") && !isDrag) {
    select(null, target.at);
    if (event.detail > 1) return; // it would put a cut back without its link and grade, and look the same
    save(event.shiftKey ? { action: "MoveCut", to: target.at } : { action: "ToggleCut", at: target.at });
  } else if (target.dispute) {
    review("dispute", state.disputes.findIndex(({ wording }) => wording === target.dispute.wording));
  } else if (target.marks?.length) {
    const extents = target.marks.map(({ pieces }) => pieces.find((piece) => target.at < piece[1]));
    select(extents.sort((a, b) => a[1] - a[0] - (b[1] - b[0]))[0]);
  } else select(null, target.closest(".run, .label, .note")?.at);
}

export function watchMouse() {
  byId("prose").addEventListener("mousedown", (event) => {
    if (event.button !== 0) return;
    press = { target: event.target, x: event.clientX, y: event.clientY };
    if (event.target.matches(".gap")) getSelection().removeAllRanges();
    if (event.target.matches(".cut") || (event.target.matches(".gap") && (event.shiftKey || event.detail > 1))) {
      event.preventDefault(); // it would select words
      byId("prose").focus({ preventScroll: true });
    }
  });
  addEventListener("mousemove", (event) => {
    if (!press) return;
    press.isDrag ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > 6;
    if (press.isDrag && press.target.matches(".cut")) showLanding(landing(event));
  });
  addEventListener("mouseup", (event) => press && release(event));
}
