/** Text measured by estimate, so that a diagram has the same shape whatever fonts are installed. */

function letterWidth(letter: string): number {
  if (/[ilIjtfr.,:;'|!()\s]/.test(letter)) return 0.34;
  if (/[mwMW%@]/.test(letter)) return 0.9;
  if (/\p{Lu}/u.test(letter)) return 0.7;
  // From here on Unicode holds mostly square East Asian letters and emoji.
  return letter >= "\u2e80" ? 1.02 : 0.58;
}

export function textWidth(text: string, size: number): number {
  let width = 0;
  for (const letter of text) width += letterWidth(letter);
  return width * size;
}

/** The longest start of `text` that fits in `width`. */
function fitting(text: string, size: number, width: number): string {
  let start = "";
  let used = 0;
  for (const letter of text) {
    used += letterWidth(letter) * size;
    if (used > width && start) break;
    start += letter;
  }
  return start;
}

function clip(text: string, size: number, width: number): string {
  return fitting(text, size, width) === text ? text : `${fitting(text, size, width - size)}…`;
}

/** Break `text` into at most `most` lines: after a space or an underscore, or at a capital. */
export function wrap(text: string, size: number, width: number, most: number): string[] {
  const lines: string[] = [];
  for (let rest of text.split("\n")) {
    do {
      if (lines.length === most - 1) return [...lines, clip(rest, size, width)];
      let line = fitting(rest, size, width);
      if (line !== rest && rest[line.length] !== " ") {
        line = (/^.+[ _/-]/.exec(line) ?? /^.+\p{Ll}(?=\p{Lu})/u.exec(line))?.[0] ?? line;
      }
      lines.push(line.trimEnd());
      rest = rest.slice(line.length).trimStart();
    } while (rest);
  }
  return lines;
}
