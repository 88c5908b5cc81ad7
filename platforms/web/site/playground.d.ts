// What wasm-bindgen exports of `../src`.

export interface Page {
  input(): string;
  frame(isComplete: boolean, backend: string): void;
  store(tracks: Uint8Array, places: string): void;
  notify(message: string): void;
  stop(isGpuLost: boolean, cause: string): void;
}

export default function init(options: { module_or_path: Response }): Promise<unknown>;
export function generateTextures(name: string): void;
export function start(page: Page, tracks?: Uint8Array, places?: string): void;
