// Edits go to the server one at a time. The page shows an edit only once it is on disk.

import { byId, counted, element, hint } from "./elements.js";
import { load, state, update } from "./state.js";

const address = `document${location.search}`;
let queue = Promise.resolve();
let waiting = 0;
let failures = 0;
let postponed = 0;

/** Whether a key or click now would be meant for a field, a dialog or a state that is not shown yet. */
export const isBehind = () => postponed > 0;

function status(words) {
  byId("status").textContent = words;
  byId("status").className = words === "Not saved" ? "alarm" : "";
}

function alarm(heading, ...details) {
  byId("alarm").replaceChildren(element("strong", {}, heading), " ", ...details);
  byId("alarm").hidden = false;
}

export async function openDocument() {
  const response = await fetch(address);
  if (!response.ok) {
    status("");
    alarm("This document cannot be opened.", await response.text());
    return false;
  }
  load(await response.json());
  state.readOnly = state.locked || state.errorCount > 0;
  status(state.readOnly ? "Read-only" : "Saved");
  if (state.errorCount) {
    alarm(
      `Read-only: this file has ${counted(state.errorCount, "error")}.`,
      ...["Run ", element("code", {}, state.repair), ", correct what it leaves, and reload this page."],
      element("ul", {}, ...state.errors.map((error) => element("li", {}, error))),
    );
  } else if (state.locked) alarm("Read-only:", "you may not write to this file.");
  return true;
}

/** Queue an edit, or a function that makes one when its turn comes. `then` runs if it was saved. */
export function save(edit, then = () => {}) {
  if (state.readOnly) return hint("This document is read-only.");
  if (isBehind()) return hint("Wait until the page has caught up.");
  const failed = failures;
  waiting += 1;
  status(edit.action === "Suggest" ? "The model is reading…" : "Saving…");
  queue = queue
    .then(async () => {
      const asked = failed === failures && (typeof edit === "function" ? edit() : edit); // not after a failure
      if (asked && (await send(asked))) then(asked);
    })
    .catch(reportError)
    .finally(() => --waiting || status(byId("alarm").hidden ? "Saved" : "Not saved"));
}

async function send(edit) {
  let response, body;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(address, { method: "POST", headers, body: JSON.stringify({ revision: state.revision, edit }) });
    body = await response.text();
  } catch {
    return fail("The editor does not answer. Start scant annotate again, and open its new address. Earlier edits are safe.");
  }
  if (response.status === 422) return hint(body);
  if (response.status === 409) return fail(body, " ", element("button", { onclick: () => location.reload() }, "Reload"));
  if (!response.ok) return fail(body, " The file is as it was, and so is this page.");
  byId("alarm").hidden = true;
  hint("");
  update(JSON.parse(body));
  dispatchEvent(new Event("edited"));
  return true;
}

function fail(...details) {
  failures += 1;
  alarm("Your last edit was not saved.", ...details);
}

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

/** For what depends on the edits before it. */
export function afterSaving(action) {
  if (!waiting) return action();
  postponed += 1;
  queue = queue.then(() => (postponed--, action())).catch(reportError);
}
