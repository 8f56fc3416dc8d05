/** Archiving a whole history, reading from the archive, and sharing a long session. */

import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { prompt, reply } from "../support/log.js";
import { command } from "./command.js";
import { figure, growth, medians } from "./figures.js";
import { writeHome, writeSession } from "./history/home.js";
import { timePage } from "./page-time.js";
import { megabytesIn, sizeName } from "./workbench.js";

/** @param {import("./workbench.js").Workbench} bench */
export async function* keeping(bench) {
  const { large, runs, sessions } = bench.sizes;
  const home = bench.home();
  writeHome(home, large);
  const megabytes = megabytesIn(join(home, ".claude"));
  const { elapsed, memory } = await command(home, ["archive"]);
  yield figure(`Archiving ${sizeName(large)} of sessions`, (1000 * megabytes) / elapsed, "MB/s", {
    atLeast: 100,
  });
  yield figure("Peak memory in archiving", memory, "MB", { under: 200 });
  yield figure(
    "The archive, of the logs' size",
    (100 * megabytesIn(join(home, "data"))) / megabytes,
    "%",
  );
  rmSync(home, { recursive: true });

  const [many, count] = [bench.home(), sessions / 10];
  for (let number = 1; number <= count; number++) {
    writeSession(many, number, [prompt("Make the tests pass"), reply("They pass.")]);
  }
  await command(many, ["list"]);
  const timeOf = (/** @type {string} */ name) => async () => (await command(many, [name])).elapsed;
  const [listing] = await medians(5, [timeOf("list")]);
  await command(many, ["archive"]);
  const [checking] = await medians(5, [timeOf("archive")]);
  const name = `${count.toLocaleString("en")} unchanged sessions`;
  yield growth("Listing", "Archiving again")(name, [listing, checking], "ms", { atMost: 3 });

  const [present, gone] = [bench.home(), bench.home()];
  for (const each of [present, gone]) {
    mkdirSync(join(each, ".claude/projects/p"), { recursive: true });
    copyFileSync(bench.log(large / 10), join(each, ".claude/projects/p/log.jsonl"));
  }
  await command(gone, ["archive"]);
  rmSync(join(gone, ".claude"), { recursive: true });
  /** @param {import("../support/server.js").Server} server */
  const pageOf = (server) => async (/** @type {number} */ run) => {
    const [{ id }] = await server.sessions();
    return timePage(server, id, run);
  };
  const [fromFile, fromArchive] = await bench.serve(
    [],
    (one) => bench.serve([], (other) => medians(20 * runs, [one, other].map(pageOf)), gone),
    present,
  );
  const pages = [fromFile, fromArchive];
  yield growth("From the file", "From the archive")("A page", pages, "ms", { atMost: 1.5 });

  const shared = await command(bench.home(), ["share", bench.log(large)]);
  yield figure(`Sharing ${sizeName(large)} as HTML`, shared.elapsed / 1000, "s");
  yield figure("Peak memory in sharing", shared.memory, "MB", { under: 200 });
}
