// Loads, caches and tints the game's images, and reads their pixels for hit testing.
import { request } from "./api.js";
import { h } from "./dom.js";

/**
 * The images by path and tint. A missing image is null.
 * @type {Map<string, HTMLCanvasElement | null>}
 */
const canvases = new Map();
/** @type {Map<string, Promise<void>>} */
const loads = new Map();
/** @type {Set<string>} */
export const missing = new Set();

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
/** @param {string} color */
const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
/** @param {string} color */
export const opacityOf = (color) => (color.length > 7 ? parseInt(color.slice(7), 16) / 255 : 1);

/** @param {HTMLCanvasElement | ImageBitmap} source @param {((pixels: Uint8ClampedArray, at: number) => void) | null} change */
function copy(source, change) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: source.width,
    height: source.height,
  });
  const context = contextOf(canvas);
  context.drawImage(source, 0, 0);
  if (change) {
    const image = context.getImageData(0, 0, canvas.width, canvas.height);
    for (let at = 0; at < image.data.length; at += 4) change(image.data, at);
    context.putImageData(image, 0, 0);
  }
  return canvas;
}

/** @param {string} name */
async function fetchImage(name) {
  const [, path, key] = /** @type {string[]} */ (name.match(/^(.*?)(#[0-9a-f]{6})?$/is));
  const transparent = key && channels(key);
  try {
    const bitmap = await createImageBitmap(await (await request("image", { path })).blob());
    canvases.set(
      name,
      copy(
        bitmap,
        transparent
          ? (pixels, at) =>
              transparent.every((value, part) => pixels[at + part] === value) && pixels.fill(0, at, at + 4)
          : null,
      ),
    );
  } catch {
    canvases.set(name, null);
    missing.add(name);
  }
}

/** @param {string[]} names */
export const load = (names) =>
  Promise.all(
    names.filter(Boolean).map((name) => loads.get(name) ?? loads.set(name, fetchImage(name)).get(name)),
  );

/**
 * Returns an image with a tint. The caller must apply the tint's opacity.
 * @param {string} name
 * @param {string} [tint]
 */
export function image(name, tint = "#ffffff") {
  const [plain, key] = [canvases.get(name), `${name} ${tint.slice(0, 7)}`];
  if (!plain || tint.startsWith("#ffffff")) return plain;
  if (!canvases.has(key)) {
    const factors = channels(tint);
    canvases.set(
      key,
      copy(plain, (pixels, at) => factors.forEach((factor, part) => (pixels[at + part] *= factor / 255))),
    );
  }
  return canvases.get(key);
}

/** @param {string} name @param {number} x @param {number} y */
export function opacityAt(name, x, y) {
  const canvas = image(name);
  return canvas ? contextOf(canvas).getImageData(x, y, 1, 1).data[3] / 255 : 1;
}

/** Draws parts around the context's origin. @param {CanvasRenderingContext2D} context @param {Picture[]} parts @param {number} [opacity] */
export function drawParts(context, parts, opacity = 1) {
  context.imageSmoothingEnabled = false;
  for (const { image: name, source, rotated, offset: [x, y] = [0, 0], tint = "#ffffff" } of parts) {
    const [canvas, width, height] = [image(name, tint), source[2], source[3]];
    if (!canvas && name) continue;
    context.save();
    context.globalAlpha = opacityOf(tint) * opacity;
    context.translate(x, y);
    if (rotated) context.transform(0, -1, 1, 0, 0, 0);
    // A tile without an image is only its colour.
    context.fillStyle = tint.slice(0, 7);
    if (canvas) context.drawImage(canvas, ...source, -width / 2, -height / 2, width, height);
    else context.fillRect(-width / 2, -height / 2, width, height);
    context.restore();
  }
}

/** @type {WeakSet<HTMLCanvasElement>} */
const painted = new WeakSet();

/**
 * Describes a square canvas that is painted once its images are there, and again if `contents` differs.
 * @param {number} size @param {Picture[]} pictures @param {unknown} contents @param {(context: CanvasRenderingContext2D) => void} paint
 */
export function picture(size, pictures, contents, paint) {
  /** @param {HTMLCanvasElement} canvas */
  async function ref(canvas) {
    if (painted.has(canvas)) return;
    painted.add(canvas);
    await load(pictures.map(({ image }) => image));
    paint(contextOf(canvas));
  }
  return h("canvas", { key: JSON.stringify([pictures, contents]), width: size, height: size, ref });
}

/** @param {Picture[]} parts @param {number} size */
export const thumbnail = (parts, size) =>
  picture(size, parts, null, (context) => {
    const scale = size / Math.max(1, ...parts.flatMap((part) => part.source.slice(2)));
    context.setTransform(scale, 0, 0, scale, size / 2, size / 2);
    drawParts(context, parts);
  });
