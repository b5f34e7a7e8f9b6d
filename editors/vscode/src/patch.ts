/** Reads the server's unified diffs. */

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@/;
const NO_NEWLINE = "\n\\ No newline at end of file\n";

/** The text with the diff applied, or undefined if the diff was not made for this text. */
export function patched(text: string, diff: string): string | undefined {
  const before = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const after: string[] = [];
  let next: number | undefined;

  for (const entry of diff.match(/[^\n]*\n(?:\\ No newline at end of file\n)?/g) ?? []) {
    const hunk = HUNK.exec(entry);
    if (hunk) {
      // An empty range names the line before it.
      const start = Number(hunk[1]) - (hunk[2] === "0" ? 0 : 1);
      after.push(before.slice(next ?? 0, start).join(""));
      next = start;
    } else if (next !== undefined) {
      const line = entry.slice(1).replace(NO_NEWLINE, "");
      if (!entry.startsWith("+") && before[next++] !== line) return undefined;
      if (!entry.startsWith("-")) after.push(line);
    }
  }
  return next === undefined ? undefined : [...after, ...before.slice(next)].join("");
}
