/**
 * Runs in the page before its own scripts. A software GPU takes many seconds over a frame, so this drops
 * the draw calls of those that no test looks at. Everything else in them runs.
 *
 * It gives tests `drawFrame()`, whose frame stays on the canvas, and the first device as `device`.
 */
export function instrument() {
  /** @type {GPUDevice | undefined} */
  let device;
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (/** @type {GPUDeviceDescriptor | undefined} */ descriptor) {
    const opened = await requestDevice.call(this, descriptor);
    Object.assign(globalThis, { device: (device ??= opened) });
    return opened;
  };

  /** @type {((done: unknown) => void) | undefined} Set while a frame is wanted. */
  let onDrawn;
  let isDrawn = false;
  Object.assign(globalThis, { drawFrame: () => new Promise((resolve) => (onDrawn = resolve)) });

  /** @type {GPUTexture | undefined} */
  let unseen;
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    const [resolve, configuration] = [onDrawn, this.getConfiguration()];
    [isDrawn, onDrawn] = [Boolean(resolve), undefined];
    setTimeout(() => resolve?.(device?.queue.onSubmittedWorkDone()));
    if (isDrawn || !configuration) return getCurrentTexture.call(this);
    const { format, viewFormats, usage = GPUTextureUsage.RENDER_ATTACHMENT } = configuration;
    unseen?.destroy();
    const size = [this.canvas.width, this.canvas.height];
    return (unseen = configuration.device.createTexture({ size, format, viewFormats, usage }));
  };

  for (const name of ["draw", "drawIndexed", "drawIndirect", "drawIndexedIndirect"]) {
    const draw = Reflect.get(GPURenderPassEncoder.prototype, name);
    Reflect.set(GPURenderPassEncoder.prototype, name, /** @this {unknown} @param {unknown[]} all */ function (...all) {
      if (isDrawn) draw.apply(this, all);
    });
  }

  // A frame waits for the GPU, and takes the app's longest step of time, however fast the machine is.
  const pause = () => Promise.allSettled([device?.queue.onSubmittedWorkDone(), new Promise((end) => setTimeout(end, 100))]);
  const requestFrame = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => requestFrame((time) => pause().then(() => callback(time)));
}
