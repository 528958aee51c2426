// Finds the JavaScript files to check: all in the checkout, except those listed in exempt.txt.
// That list holds the files of 0.2.0, which were written before these checks. Nothing is to be added to it.

import { readdirSync, readFileSync } from "node:fs";

const EXEMPT = new Set(readFileSync(new URL("exempt.txt", import.meta.url), "utf8").split(/\r?\n/));
// Not written here: what is installed or built, and what released versions built, which is kept as test data.
const SKIPPED = new Set(["lint/node_modules", "build", "dist", "venv", "tests/released"]);

/**
 * @param {string} folder empty for the top of the checkout, which is the working directory, or ending in "/"
 * @returns {string[]} paths from the top
 */
export function filesToCheck(folder = "") {
  return readdirSync(`./${folder}`, { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    if (entry.name.startsWith(".") || SKIPPED.has(path)) return [];
    if (entry.isDirectory()) return filesToCheck(`${path}/`);
    return /\.[cm]?js$/.test(path) && !EXEMPT.has(path) ? [path] : [];
  });
}
