import type { Sentence } from '#shared/sentence';

const LOG_LINE =
  /\bat [\w$.<>/]{8,200} ?\((?:[\w$]+\.\w+:\d+|Native Method|Unknown Source|[^()]{0,200}:\d+:\d+)\)|\bFile "[^"]{1,300}", line \d+|Traceback \(most recent|\d\d:\d\d:\d\d[.,]\d{3}\b.{0,60}\b(?:INFO|WARN|ERROR|DEBUG|[EWDIV]\/\w)|^\[(?:INFO|WARN(?:ING)?|ERROR|DEBUG)\]|^npm (?:ERR!|WARN)/;
const CODE_MARK = /[{}=;<>[\]\\_$|]/g;

/** Whether this is a log or code that was pasted as prose. The model was trained on neither. */
export function isPasted({ text, code }: Sentence): boolean {
  if (LOG_LINE.test(text)) return true;
  let prose = '';
  let at = 0;
  for (const [start, end] of code) {
    prose += text.slice(at, start);
    at = end;
  }
  prose += text.slice(at);
  // A whole line of code between backticks; a lone `name` is still worth reading.
  if (!/\p{L}/u.test(prose)) return /[\s=;(]/.test(text);
  const marks = prose.match(CODE_MARK)?.length ?? 0;
  return marks >= 6 && marks * 14 > prose.length;
}
