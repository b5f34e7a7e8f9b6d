/** Writes the licences of the packages that are in the bundle, as esbuild has listed them. */

import { readFileSync, readdirSync, writeFileSync } from "node:fs";

const inputs = Object.keys(JSON.parse(readFileSync("dist/inputs.json", "utf8")).inputs);
const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));

const notices = [...folders].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
  if (files.length === 0) {
    throw new Error(`${name} is bundled, and has no licence file.`);
  }
  return [`${name} ${version}`, ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8").trim())].join("\n\n");
});
const heading = "This extension bundles the following packages.";
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", [heading, ...notices].join(`\n\n${"-".repeat(80)}\n\n`) + "\n");
