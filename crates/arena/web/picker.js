// Stores a save from the desktop game where F9 finds it.
const picker = /** @type {HTMLInputElement} */ (document.querySelector("input"));
picker.addEventListener("change", async () => {
  const file = picker.files?.[0];
  if (file) localStorage.setItem("arena-save.json", await file.text());
  document.querySelector("canvas")?.focus();
});
