// Gives the game its arguments and local storage. `?bot&ticks=600` stands for `--bot --ticks 600`.
"use strict";

/** @type {(start: number, length: number) => Uint8Array} */
const memory = (start, length) => new Uint8Array(wasm_memory.buffer, start, length);
/** @type {(start: number, length: number) => string} */
const textAt = (start, length) => new TextDecoder().decode(memory(start, length));

/** @type {(key: string) => string | null} */
function stored(key) {
  if (key === "") {
    const flags = [...new URLSearchParams(location.search)];
    return flags
      .flatMap(([name, value]) => [`--${name}`, value])
      .filter(Boolean)
      .join("\n");
  }
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

miniquad_add_plugin({
  name: "arena",
  version: 1,
  register_plugin({ env }) {
    env.arena_read = (key, keyLength, into, capacity) => {
      const text = stored(textAt(key, keyLength));
      if (text === null) return -1;
      const bytes = new TextEncoder().encode(text);
      memory(into, capacity).set(bytes.subarray(0, capacity));
      return bytes.length;
    };
    env.arena_write = (key, keyLength, text, length) => {
      try {
        localStorage.setItem(textAt(key, keyLength), textAt(text, length));
        return 1;
      } catch {
        return 0;
      }
    };
  },
});

const picker = /** @type {HTMLInputElement} */ (document.querySelector("input"));
picker.addEventListener("change", async () => {
  const file = picker.files?.[0];
  if (file) localStorage.setItem("arena-save.json", await file.text());
  document.querySelector("canvas")?.focus();
});

load("arena.wasm");
