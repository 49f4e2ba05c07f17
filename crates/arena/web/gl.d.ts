// What arena.js uses of miniquad's loader.
declare const wasm_memory: WebAssembly.Memory;
declare function load(path: string): void;
declare function miniquad_add_plugin(plugin: {
  name: string;
  version: number;
  register_plugin(imports: { env: Record<string, (...numbers: number[]) => number> }): void;
}): void;
