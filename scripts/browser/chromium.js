import { chromium } from "playwright-core";

const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

/**
 * Starts a Chromium whose WebGPU needs no GPU.
 * @param {string} executablePath
 */
export function launch(executablePath) {
  return chromium.launch({ executablePath, args: SOFTWARE_WEBGPU });
}
