// Runs ESLint on the project's JavaScript, and TypeScript's strict `checkJs` on all of it but the tests.
// Run it from the top of the checkout.

import js from "@eslint/js";
import { ESLint } from "eslint";
import globals from "globals";
import ts from "typescript";
import { filesToCheck } from "./files.js";

/** The folders behind the absolute addresses that pages import from. */
const SERVED_FROM = {
  "/app/*": ["reader/app/static/*"],
  "/screens/*": ["reader/screens/static/*"],
  "/shared/*": ["reader/screens/static/*"],
};

/** What each kind of file runs in: its globals for ESLint, and its libraries for TypeScript. */
const PLATFORMS = {
  node: { globals: globals.node, lib: [], types: ["node"] },
  worker: { globals: globals.serviceworker, lib: ["webworker", "webworker.iterable"], types: [] },
  page: { globals: globals.browser, lib: ["dom", "dom.iterable", "dom.asynciterable"], types: [] },
};
/** @typedef {(typeof PLATFORMS)[keyof typeof PLATFORMS]} Platform */

/** @param {string} path */
function platformOf(path) {
  if (path.startsWith("lint/")) return PLATFORMS.node;
  // A service worker is known by its name.
  return path.endsWith("worker.js") ? PLATFORMS.worker : PLATFORMS.page;
}

/**
 * @param {string[]} files
 * @param {Platform} platform
 * @returns {Promise<string>} the findings, or "" for none
 */
async function lint(files, platform) {
  const eslint = new ESLint({
    overrideConfigFile: true,
    overrideConfig: [
      js.configs.recommended,
      {
        languageOptions: { globals: platform.globals },
        rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
      },
    ],
  });
  const formatter = await eslint.loadFormatter();
  return formatter.format(await eslint.lintFiles(files));
}

/**
 * Asks only about `files`, so an exempt file that one of them imports lends its types and is not judged.
 * @param {string[]} files
 * @param {Platform} platform
 * @returns {string} the findings, or "" for none
 */
function checkTypes(files, platform) {
  const settings = {
    allowJs: true,
    checkJs: true,
    noEmit: true,
    strict: true,
    target: "es2022",
    module: "esnext",
    moduleResolution: "bundler",
    moduleDetection: "force",
    lib: ["es2023", ...platform.lib],
    types: platform.types,
    typeRoots: ["lint/node_modules/@types"],
    baseUrl: ".",
    paths: SERVED_FROM,
  };
  const { options, errors } = ts.convertCompilerOptionsFromJson(settings, process.cwd());
  const host = ts.createCompilerHost(options);
  const program = ts.createProgram(files, options, host);
  const findings = files.flatMap((path) => ts.getPreEmitDiagnostics(program, program.getSourceFile(path)));
  return ts.formatDiagnostics([...errors, ...findings], host);
}

const all = filesToCheck();
let findings = "";
for (const platform of Object.values(PLATFORMS)) {
  const files = all.filter((path) => platformOf(path) === platform);
  if (files.length) findings += await lint(files, platform);
  const source = files.filter((path) => !path.startsWith("tests/"));
  if (source.length) findings += checkTypes(source, platform);
}
console.log(findings || `ESLint and TypeScript found nothing in ${all.length} files.`);
process.exitCode = findings ? 1 : 0;
