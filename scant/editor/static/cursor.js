// Where the annotator is: at a sentence, and perhaps on some of its words.

import { runAt } from "./prose.js";
import { lastUpTo, lengthOf, passageIndex, sentenceAt, slice, state, stopAt } from "./state.js";

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const REACH = 600; // characters in which to look for the next word

export function select(selection, at = selection?.[0] ?? state.cursor) {
  Object.assign(state, { selection, cursor: stopAt(at) });
  dispatchEvent(new Event("moved"));
}

/** Go somewhere by keyboard, and bring it into view. */
export function goTo(at, selection = null, shown = at) {
  if (at === undefined) return;
  getSelection().removeAllRanges();
  const { top, bottom } = runAt(shown).getBoundingClientRect();
  if ((scrollY && top < innerHeight * 0.2) || bottom > innerHeight * 0.72) runAt(shown).scrollIntoView({ block: "center" });
  select(selection, at);
}

/** After scrolling away, the arrow keys start from what is in view. False if the cursor is there already. */
export function catchUp() {
  const edge = document.querySelector("header").offsetHeight;
  const isInView = (node) => [...node.getClientRects()].some(({ top, bottom }) => bottom > edge && top < innerHeight);
  if (state.selection || isInView(runAt(state.cursor).parentNode)) return false;
  const blocks = [...document.querySelectorAll(".drawn")].filter(isInView);
  const first = blocks.flatMap((block) => [...block.querySelectorAll(".sentence > .run:first-child")]).find(isInView);
  if (first) select(null, first.at);
  return Boolean(first);
}

export function byParagraph(steps) {
  const index = lastUpTo(state.paragraphs, state.cursor, ([start]) => start);
  goTo(state.paragraphs[index + steps + (steps < 0 && state.paragraphs[index][0] < state.cursor)]?.[0]);
}

export function byPassage(steps) {
  const index = passageIndex(state.cursor);
  goTo(state.passages[index + steps + (steps < 0 && state.passages[index].at < state.cursor)]?.at);
}

function wordsIn(start, end) {
  const text = slice(start, end);
  return [...text.matchAll(WORD)].map((word) => {
    const at = start + lengthOf(text.slice(0, word.index));
    return [at, at + lengthOf(word[0])];
  });
}

const wordAfter = (at) => wordsIn(at, at + REACH)[0];
const wordBefore = (at) => wordsIn(Math.max(0, at - REACH), at).at(-1);
const selectWord = (word) => word && goTo(word[0], word);

export const firstWord = () => selectWord(wordAfter(state.cursor));

export function sideways(steps) {
  if (!state.selection) return goTo(stopAt(state.cursor, steps));
  selectWord(steps > 0 ? wordAfter(state.selection[1]) : wordBefore(state.selection[0]));
}

function extendTo(end) {
  const start = state.selection?.[0] ?? state.cursor;
  if (end > start) goTo(start, [start, end], end - 1);
}

export function extendByWord(steps) {
  if (!state.selection) return firstWord();
  const end = state.selection[1];
  extendTo(steps > 0 ? wordAfter(end)?.[1] : wordBefore(wordBefore(end)?.[0] ?? 0)?.[1]);
}

export function extendBySentence(steps) {
  const end = state.selection?.[1] ?? state.cursor;
  extendTo(steps > 0 ? sentenceAt(end)[1] : stopAt(end - 1));
}
