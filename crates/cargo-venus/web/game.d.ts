/** What wasm-bindgen writes: it loads the game, and runs its `main`. */
export default function start(): Promise<unknown>;
