/** Packs the npm tarball once the Wasm is built. Usage: `node web/package/pack.js OUT_DIR`. */

import { execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The package is one flat folder, so its scripts name each other wherever they come from. */
const FILES = {
  "web/package": "package.json index.js index.d.ts protocol.d.ts backend.js colors.js source.js",
  "web/src":
    "host.js clipboard.js dom.js draft.js fields.js formulas.js image.js input.js mirror.js screen.js settle.js stream.js",
  "web/build": "ringside.js ringside_bg.wasm ringside_math.js ringside_math_bg.wasm",
  "assets/fonts": "licences",
  ".": "LICENSE",
};
const FONTS = join(ROOT, "assets/fonts/lazy");
const STYLES = ["web/src/viewer.css", "web/package/element.css"];

/** The source of `assets.js`. A bundler carries a file along only where its address is spelled out. */
function assetsModule() {
  const styles = STYLES.map((path) => readFileSync(join(ROOT, path), "utf8")).join("\n");
  const fonts = readdirSync(FONTS).map(
    (name) => `  "fonts/${name}": new URL("./fonts/${name}", import.meta.url),\n`,
  );
  return `export const styles = ${JSON.stringify(styles)};\nexport const fonts = {\n${fonts.join("")}};\n`;
}

if (process.argv.length !== 3) {
  console.error("usage: node web/package/pack.js OUT_DIR");
  process.exit(2);
}
const out = resolve(process.argv[2]);
const stage = mkdtempSync(join(tmpdir(), "ringside-viewer-"));
process.on("exit", () => rmSync(stage, { recursive: true }));

for (const [folder, names] of Object.entries(FILES)) {
  for (const name of names.split(" ")) {
    cpSync(join(ROOT, folder, name), join(stage, name), { recursive: true });
  }
}
cpSync(FONTS, join(stage, "fonts"), { recursive: true });
cpSync(join(ROOT, "docs/embedding.md"), join(stage, "README.md"));
writeFileSync(join(stage, "assets.js"), assetsModule());

mkdirSync(out, { recursive: true });
const packing = ["pack", "--offline", "--loglevel=warn"];
// On Windows, npm is a script for the shell.
const shell = process.platform === "win32";
const name = execFileSync("npm", packing, { cwd: stage, encoding: "utf8", shell }).trim();
cpSync(join(stage, name), join(out, name));
console.log(join(out, name));
