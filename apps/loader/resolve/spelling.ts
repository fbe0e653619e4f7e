/**
 * What all spellings of a name share: `Node.js`, `NodeJS` and `node js` give `nodejs`.
 * Signs, a leading dot and a dot between digits stay, so `C`, `C++`, `C#`, `.NET` and `net` all differ.
 */
export function spellingKey(name: string): string {
  const lower = name.toLowerCase();
  if (/^[a-z\d]+$/.test(lower)) return lower;
  return (
    lower
      .normalize('NFKC')
      .replace('♯', '#')
      .replace(/(?<=.)(?<!\d(?=\.\d))\.|[\s_/'’]|[-‐–](?![-\s]*$)(?<!^-+)/gu, '') || lower
  );
}

/** In code, underscores count, and so does the first letter of a single word: `list` is not `List`. */
export function codeKey(name: string): string {
  const text = name.replace(/^\./, '');
  return /^[A-Z][a-z]*$/.test(text) ? text : text.toLowerCase().replace(/[\s-]/g, '').replace(/#|::/g, '.');
}

/** An API name with no namespace or owner in it. One in capitals, such as `POST`, belongs to no one language. */
export const isBare = (name: string): boolean => !/.[.:#\\/ ].|^[A-Z]{3,}$/.test(name);

export const isPlainWord = (name: string): boolean => /^\.?[a-z]+$/.test(name);

export interface Versioned {
  base: string;
  version: string;
  /** Written with a space, as in `Python 3`, and not as in `HTML5` or `UTF-8`. */
  spaced: boolean;
}

const SPACED =
  /^(.*?[^\s\d].*?)\s+(?:[vV](?:ersion |er\.? ?)?)?(\d+(?:\.[\w*]+)*(?:[a-zA-Z]{1,2}\d*|\+)?(?:[ -](?:[A-Za-z]{1,9}\d*|\d+))?)$/;
const EDITION =
  /[ -](?:lts|r\d|sp\d|rc\d*|beta\d*|alpha\d*|final|release|snapshot|update|express|pro|professional|community|enterprise|\d+)$/i;
const GLUED = /^(.*[\p{L}+#])[-_]?(\d+(?:\.(?:\d+|[xX*]))*\+?)$/u;

/** The version that a name ends in, if it looks so. Whether it is one (`S3` has none) is for the evidence to say. */
export function splitVersion(name: string): Versioned | undefined {
  if (!/\d/.test(name)) return undefined;
  const spaced = SPACED.exec(name);
  if (spaced && !/^\d+d$/i.test(spaced[2]!) && (!/[ -]/.test(spaced[2]!) || EDITION.test(spaced[2]!)))
    return { base: spaced[1]!, version: spaced[2]!, spaced: true };
  const glued = GLUED.exec(name);
  return glued ? { base: glued[1]!, version: glued[2]!, spaced: false } : undefined;
}

/** Split at spaces, punctuation and humps, in lower case. */
export function wordsOf(name: string): string[] {
  return name
    .split(/[^\p{L}\p{N}+#]+|(?<=\p{Ll})(?=\p{Lu})/u)
    .filter(Boolean)
    .map((word) => word.toLowerCase());
}
