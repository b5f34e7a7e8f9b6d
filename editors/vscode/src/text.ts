/** Keeps file names, notes and model names from acting as markup. */

const ZERO_WIDTH_SPACE = "\u200b";

/**
 * One line that is shown as written. VS Code draws `$(name)` as an icon in labels, and makes a link or an image of
 * `[a](b)` in notifications and in a quick pick's hover.
 */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ").replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

export function messageOf(error: unknown): string {
  return plain(error instanceof Error ? error.message : String(error));
}
