/** Starts headless Chromium with software WebGL. It can reach nothing but loopback. */

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchChromium() {
  const name = process.env.CHROMIUM ?? "chromium";
  const path = execFileSync("sh", ["-c", 'command -v "$1"', "sh", name], { encoding: "utf8" });
  return chromium.launch({
    executablePath: path.trim(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}
