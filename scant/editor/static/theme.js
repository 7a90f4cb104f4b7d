// Light or dark: as the system has it, until the reader chooses.
const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";
addEventListener("click", (event) => {
  if (event.target.id !== "theme") return;
  const isDark = (root.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  localStorage.setItem("theme", (root.style.colorScheme = isDark ? "light" : "dark"));
});
