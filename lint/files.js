// Finds the JavaScript files to check: all that git does not ignore, except those listed in exempt.txt.
// That list holds the files of 0.2.0, which were written before these checks. Nothing is to be added to it.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const EXEMPT = new Set(readFileSync(new URL("exempt.txt", import.meta.url), "utf8").split(/\r?\n/));
// What released versions built, such as a guide, is kept unchanged as test data.
const FROZEN = "tests/released/";

/** @returns {string[]} paths from the top of the checkout, which is the working directory */
export function filesToCheck() {
  const query = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.js", "*.mjs", "*.cjs"];
  const paths = execFileSync("git", query, { encoding: "utf8" }).split("\0");
  return paths.filter((path) => existsSync(path) && !EXEMPT.has(path) && !path.startsWith(FROZEN));
}
