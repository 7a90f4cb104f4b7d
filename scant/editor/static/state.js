// The document as the server last described it, and where the annotator is in it.
// Offsets count code points, as in the .ann, and not JavaScript's UTF-16 units.

export const state = {
  marks: new Map(),
  cursor: 0, // the start of a sentence or a passage
  selection: null, // start and end of the selected words
  review: null, // the dispute or uncertain cut that is being looked at
};

let letters = "";

export function load({ text, ...view }) {
  letters = /[\ud800-\udfff]/.test(text) ? Array.from(text) : text;
  state.length = letters.length;
  update(view);
  state.headings = new Set(view.headings);
  state.cursor = (state.passages.find((passage) => passage.prose) ?? state.passages[0])?.at ?? 0;
}

export function update({ marks, removed, ...view }) {
  for (const id of removed) state.marks.delete(id);
  for (const mark of marks) state.marks.set(mark.id, mark);
  Object.assign(state, view);
  state.isUncut = !state.passages.some(({ cut }) => cut) && !state.finished.includes("segments");
  const inside = state.passages.map(({ at }) => at).filter((at) => state.sentences[lastUpTo(state.sentences, at)] !== at);
  state.stops = inside.length ? state.sentences.concat(inside).sort((a, b) => a - b) : state.sentences;
}

export function slice(start, end) {
  const part = letters.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

export const lengthOf = (words) => Array.from(words).length;

/** The index of the last item at or before an offset, or else 0. */
export function lastUpTo(items, offset, place = (item) => item) {
  let [low, high] = [0, items.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (place(items[middle]) <= offset) low = middle;
    else high = middle;
  }
  return low;
}

export const passageIndex = (offset) => lastUpTo(state.passages, offset, ({ at }) => at);
export const passageAt = (offset) => state.passages[passageIndex(offset)];

/** The start of the sentence at an offset, or of one so many sentences on. */
export const stopAt = (offset, steps = 0) => state.stops[lastUpTo(state.stops, offset) + steps];
export const sentenceAt = (offset) => [stopAt(offset), stopAt(offset, 1) ?? state.length];

export const marksIn = (start, end) =>
  [...state.marks.values()].filter(({ pieces }) => pieces.some((piece) => piece[0] < end && start < piece[1]));

export const uncertainCuts = () =>
  state.passages.filter(({ confidence }) => confidence < 1).sort((a, b) => a.confidence - b.confidence);

export function opening(start, end = state.length) {
  const words = slice(start, Math.min(end, start + 200)).trim().split(/\s+/);
  return words.slice(0, 12).join(" ") + (words.length > 12 ? "…" : "");
}
