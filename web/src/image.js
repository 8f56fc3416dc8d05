/** Decodes images with the browser's decoders, away from the frame. */

/** Larger images are scaled down to these, which bounds each texture. */
const MOST_PIXELS = 4e6;
const LONGEST_SIDE = 4096;
/** Larger images are refused, since decoding one takes four bytes a pixel. */
const MOST_SOURCE_PIXELS = 64e6;

/**
 * An image that a transcript names by its address must not get the backend's credentials, so only
 * those under `api/` go through `request`.
 * @param {string} url
 * @param {(url: string, init: RequestInit) => Promise<Response>} request
 */
export async function loadImage(url, request) {
  if (!url.startsWith("api/")) return decodeImage(url);
  const response = await request(url, {});
  const local = URL.createObjectURL(await response.blob());
  return decodeImage(local).finally(() => URL.revokeObjectURL(local));
}

/** @param {string} url */
async function decodeImage(url) {
  const image = new Image();
  // WebGL may only read a remote image that its host shares. No cookie goes with the request.
  image.crossOrigin = "anonymous";
  await new Promise((resolve, reject) => {
    Object.assign(image, { onload: resolve, onerror: reject, src: url });
  });

  const { naturalWidth: width, naturalHeight: height } = image;
  if (width * height > MOST_SOURCE_PIXELS) throw new Error("the image is too large");
  await image.decode();
  const scale = Math.min(
    1,
    Math.sqrt(MOST_PIXELS / (width * height)),
    LONGEST_SIDE / Math.max(width, height),
  );
  const bitmap = await createImageBitmap(image, {
    premultiplyAlpha: "premultiply",
    resizeWidth: Math.max(1, Math.round(width * scale)),
    resizeHeight: Math.max(1, Math.round(height * scale)),
    resizeQuality: "high",
  });
  return { bitmap, width, height };
}

/** Models scale anything larger down to about this many pixels a side. */
const PROMPT_SIDE = 1568;
/** A PNG of more characters than this is a photograph, which a JPEG holds better. */
const PROMPT_PNG_LENGTH = 500_000;

/** An image as a `data:` address that is small enough for a prompt. @param {Blob} image */
export async function asPromptImage(image) {
  const bitmap = await createImageBitmap(image);
  const scale = Math.min(1, PROMPT_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
  const png = canvas.toDataURL("image/png");
  return png.length <= PROMPT_PNG_LENGTH ? png : canvas.toDataURL("image/jpeg", 0.85);
}
