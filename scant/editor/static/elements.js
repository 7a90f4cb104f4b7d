// Elements are built, and never parsed, so that no word of a story can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

let fading;

/** Say something for a few seconds. */
export function hint(words) {
  byId("hint").textContent = words;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("hint").textContent = ""), 7000);
}
