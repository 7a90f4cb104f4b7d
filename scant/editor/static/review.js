// Step through what needs a look: problems, a consensus' disputes, and a model's least certain cuts.

import { goTo } from "./cursor.js";
import { byId, element, hint } from "./elements.js";
import { save } from "./saving.js";
import { passageAt, state, uncertainCuts } from "./state.js";

let problem = -1;

export function nextProblem(steps) {
  const problems = state.notes.filter(({ kind }) => kind === "problem");
  if (!problems.length) return hint("Nothing here breaks a guideline.");
  problem = (problem + steps + problems.length) % problems.length;
  goTo(problems.at(problem).at);
  hint(problems.at(problem).text);
}

const QUEUES = {
  dispute: { items: () => state.disputes, key: ({ wording }) => wording, none: "No dispute is open." },
  cut: { items: uncertainCuts, key: ({ at }) => at, none: "No uncertain cut is left." },
};

export function review(queue, index) {
  const { items, key, none } = QUEUES[queue];
  const all = items();
  if (!all.length) return closeReview(), hint(none);
  index = (index + all.length) % all.length;
  state.review = { queue, index, count: all.length, item: all[index], key: key(all[index]) };
  goTo(all[index].at);
}

export function step(queue, steps) {
  const now = state.review?.queue === queue ? state.review : null;
  review(queue, !now ? 0 : now.index + steps - (now.isDone && steps > 0 ? 1 : 0));
}

export function closeReview() {
  state.review = null;
  dispatchEvent(new Event("moved"));
}

/** After an edit, the item may stand elsewhere in its queue, or be done with. */
export function followReview() {
  if (state.review) {
    const { items, key } = QUEUES[state.review.queue];
    const all = items();
    const index = all.findIndex((item) => key(item) === state.review.key);
    Object.assign(state.review, { count: all.length, isDone: index < 0 }, index < 0 ? {} : { index });
  }
}

/** Take the choice with this number in the dispute that is shown. 0 leaves the annotation as it is. */
export function settle(number) {
  const { item, index } = state.review;
  if (number > item.choices.length) return;
  const annotator = number ? item.choices[number - 1].annotators[0] : null;
  save({ action: "Settle", at: item.at, wording: item.wording, annotator }, () => review("dispute", index));
}

export const acceptCut = () => save({ action: "AcceptCut", at: state.cursor }, () => step("cut", 1));

function button(key, ...words) {
  const made = element("button", {}, ...words, " ", element("kbd", {}, key === "Escape" ? "Esc" : key.toUpperCase()));
  made.dataset.key = key;
  return made;
}

export function drawReview() {
  const card = byId("review");
  card.hidden = !state.review;
  if (card.hidden) return;
  const { queue, index, count, item, isDone } = state.review;
  const noun = queue === "cut" ? "Uncertain cut" : "Dispute";
  const heading = element("h2", {}, isDone ? `${noun}s left: ${count}` : `${noun} ${index + 1} of ${count}`);
  const onward = [button(queue === "cut" ? "u" : "d", "Next"), button("Escape", "Close")];
  const isLeft = queue === "cut" && state.cursor !== item.at; // the buttons act at the cursor
  const [words, ...buttons] = isDone || isLeft ? [""] : queue === "cut" ? aboutCut(item) : aboutDispute(item);
  const row = (...children) => element("div", { className: "group" }, ...children);
  card.replaceChildren(row(heading, ...onward), element("p", {}, words), row(...buttons));
}

const aboutCut = ({ confidence, origin }) => [
  `The ${origin ?? "model"} is ${Math.round(confidence * 100)}% sure that a scene starts here.`,
  ...[button("y", "Keep"), button("Enter", "Remove"), button(",", "Earlier"), button(".", "Later")],
];

function aboutDispute({ outcome, other, choices }) {
  const scene = other !== null && passageAt(other).scene;
  return [
    `For now: ${outcome}${scene ? ` (the other end is scene ${scene})` : ""}`,
    ...choices.map(({ annotators, label }, index) => button(`${index + 1}`, element("b", {}, `${annotators.join(", ")}: `), label)),
    button("0", "Right as it is now"),
  ];
}
