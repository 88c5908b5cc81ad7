/**
 * Runs in the page before its own scripts. A software GPU takes many seconds over a frame, so this drops
 * the draw calls of those that no test looks at. Everything else in them runs.
 *
 * It gives tests `drawAndHold()`, `resume()`, and the last device as `device`.
 */
export function instrument() {
  /** @type {GPUDevice | undefined} */
  let device;
  const requestDevice = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    device = await requestDevice.call(this, descriptor);
    Object.assign(globalThis, { device });
    return device;
  };

  /** @type {((value?: unknown) => void) | undefined} Set while a frame is to be drawn. */
  let onDrawn;
  for (const name of ["draw", "drawIndexed", "drawIndirect", "drawIndexedIndirect"]) {
    const draw = Reflect.get(GPURenderPassEncoder.prototype, name);
    Reflect.set(GPURenderPassEncoder.prototype, name, /** @this {unknown} @param {unknown[]} all */ function (...all) {
      if (onDrawn) draw.apply(this, all);
    });
  }

  let [held, resume] = [Promise.resolve(), () => {}];
  const requestFrame = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) =>
    requestFrame(async (time) => {
      await held;
      const before = document.body.dataset.frames;
      callback(time);
      // The next frame waits for this one, as it would on a screen.
      held = Promise.resolve(device?.queue.onSubmittedWorkDone()).catch(() => {});
      if (!onDrawn || document.body.dataset.frames === before) return;
      held.then(onDrawn);
      [onDrawn, held] = [undefined, new Promise((resolve) => (resume = resolve))];
    });
  Object.assign(globalThis, { drawAndHold: () => new Promise((resolve) => (onDrawn = resolve)), resume: () => resume() });
}
