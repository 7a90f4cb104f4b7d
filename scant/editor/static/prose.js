// Set the text. All of it is there as plain paragraphs, for the browser's search. Only the blocks near the
// window have their sentences, cuts and marks, so that a novel is as quick as a chapter.

import { byId, element } from "./elements.js";
import { lastUpTo, lengthOf, marksIn, passageAt, sentenceAt, slice, state } from "./state.js";

const BLOCK = 4000; // characters
const LINKS = { analepsis: "↶ flashback", prolepsis: "↷ flash-forward", concurrent: "∥ concurrent" };
const blocks = [];

export function setProse() {
  for (const [start, end] of paragraphs()) {
    if (!blocks.length || start - blocks.at(-1).start > BLOCK) blocks.push({ start, paragraphs: [] });
    blocks.at(-1).paragraphs.push([start, end]);
    blocks.at(-1).end = end;
  }
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) target.block.isNear = isIntersecting;
      drawNearBlocks();
    },
    { rootMargin: "800px 0px" },
  );
  for (const block of blocks) {
    block.node = element("section", { block });
    block.node.append(block.paragraphs.map(([start, end]) => slice(start, end).replaceAll("\n", " ")).join("\n"));
    block.node.style.setProperty("--lines", Math.ceil((block.end - block.start) / 78 + block.paragraphs.length / 2));
    byId("prose").append(block.node);
    watcher.observe(block.node);
  }
}

/** A text may have no paragraph breaks at all, so a very long one is parted between sentences. */
function* paragraphs() {
  for (let [start, end] of state.paragraphs) {
    while (end - start > 3 * BLOCK) {
      const next = state.sentences[lastUpTo(state.sentences, start + BLOCK) + 1];
      if (!(next < end)) break;
      yield [start, next];
      start = next;
    }
    yield [start, end];
  }
}

export function drawNearBlocks() {
  const stale = blocks.filter((block) => block.isNear && block.revision !== state.revision);
  stale.forEach(drawBlock);
  if (stale.length) dispatchEvent(new Event("drawn"));
}

/** The run of text at an offset. Its block is drawn first, if need be. */
export function runAt(offset) {
  const block = blocks[lastUpTo(blocks, offset, ({ start }) => start)];
  if (block.revision !== state.revision) drawBlock(block);
  return block.runs[lastUpTo(block.runs, offset, ({ at }) => at)];
}

export function rangeOf(start, end) {
  const place = (run, offset) => [run.lastChild, Math.min(run.lastChild.length, slice(run.at, Math.max(run.at, offset)).length)];
  const range = new Range();
  range.setStart(...place(runAt(start), start));
  range.setEnd(...place(runAt(Math.max(start, end - 1)), end));
  return range;
}

/** The start and end of the text in a range, or null if it holds none. */
export function offsetsOf(range) {
  const runs = [...byId("prose").querySelectorAll(".run")].filter((run) => range.intersectsNode(run.lastChild));
  if (!runs.length) return null;
  const place = ({ at, lastChild }, node, offset, otherwise) => at + lengthOf(lastChild.data.slice(0, node === lastChild ? offset : otherwise));
  const start = place(runs[0], range.startContainer, range.startOffset, 0);
  const end = place(runs.at(-1), range.endContainer, range.endOffset, Infinity);
  return slice(start, end).trim() ? [start, end] : null;
}

function drawBlock(block) {
  const next = blocks[blocks.indexOf(block) + 1]?.start ?? Infinity;
  const disputes = state.disputes.map((dispute) => ({ at: dispute.at, kind: "dispute", dispute }));
  const notes = [...state.notes, ...disputes].filter(({ at }) => (block === blocks[0] || block.start <= at) && at < next);
  const context = { marks: marksIn(block.start, block.end), notes: notes.sort((a, b) => a.at - b.at), runs: [] };
  const drawn = block.paragraphs.map(([start, end]) => paragraph(start, end, context));
  drawn.at(-1).append(...context.notes.map(marginNote));
  block.node.replaceChildren(rail(passageAt(block.start)), ...drawn);
  block.node.className = state.isUncut ? "drawn uncut" : "drawn";
  Object.assign(block, { runs: context.runs, revision: state.revision });
}

function paragraph(start, end, context) {
  const lines = slice(start, end).split("\n").map((line) => line.trim());
  const isVerse = lines.length > 2 && lines.every((line) => line.length < 56 && !/^\p{Ll}/u.test(line));
  const isHeading = state.headings.has(start) && state.headings.has(sentenceAt(end - 1)[0]);
  const node = element("p", { className: isHeading ? "heading" : isVerse ? "verse" : "" });
  for (let at = start; at < end; ) {
    const next = sentenceAt(at)[1];
    const stop = next > at ? Math.min(end, next) : end;
    node.append(sentence(at, stop, context));
    at = stop;
  }
  return node;
}

function sentence(start, end, { marks, notes, runs }) {
  const passage = passageAt(start);
  const own = marks.filter(({ pieces }) => pieces[0][0] < end && start < pieces.at(-1)[1]);
  const firstWord = start + lengthOf(slice(start, end).match(/^\s*\S*/)[0]);
  const lastWord = start + lengthOf(slice(start, end).trimEnd());
  const places = [start, firstWord, lastWord, end, ...own.flatMap(({ pieces }) => pieces.flat())];
  const edges = [...new Set(places)].filter((at) => start <= at && at <= end).sort((a, b) => a - b);
  const node = element("span", { className: `sentence ${passage.type}`, at: start });
  node.dataset.at = start;
  for (const [index, at] of edges.slice(0, -1).entries()) {
    const over = own.filter(({ pieces }) => pieces.some((piece) => piece[0] <= at && at < piece[1]));
    const classes = ["run", at >= lastWord && "space", ...over.map(({ type }) => type)];
    const run = element("span", { className: classes.filter(Boolean).join(" "), at, marks: over }, slice(at, edges[index + 1]));
    if (over.length) run.title = over.map(({ type, name }) => (name ? `${type}: ${name}` : type)).join(", ");
    runs.push(run);
    node.append(run);
    // What stands in the margins follows the first word, so that it keeps to that word's line.
    if (index === 0) {
      const opens = passage.at === start;
      run.prepend(element("span", { className: opens && passage.cut ? "gap cut" : "gap", at: start }));
      if (opens) node.append(rail(passage), passage.prose ? label(passage) : "");
    }
    while (notes[0]?.at < edges[index + 1]) node.append(marginNote(notes.shift()));
  }
  return node;
}

const rail = ({ type, scene }) => element("span", { className: `rail ${type} tone${scene % 2}` });

function label({ at, type, scene, resumed, link, grade, confidence }) {
  const name = { SDS: `Scene ${scene}`, ST: "Transition" }[type] ?? (state.isUncut ? "Not marked yet" : "Non-scene");
  const details = [resumed && "↩ resumed", LINKS[link], grade && `grade ${grade}`, confidence < 1 && `${Math.round(confidence * 100)}% sure`];
  const more = details.filter(Boolean).map((words) => element("small", {}, words));
  return element("span", { className: `label ${type} tone${scene % 2}`, at }, element("b", {}, name), ...more);
}

const marginNote = ({ at, kind, text, dispute }) =>
  element("span", { className: `note ${kind}`, at, dispute }, dispute ? `Dispute: ${dispute.outcome}` : text);
