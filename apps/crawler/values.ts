// Numbers, dates and tags, as exports and spreadsheets spell them.

export type DateOrder = 'mdy' | 'dmy';

export const quote = (value: unknown): string => String(JSON.stringify(value)).slice(0, 60);

export function isBlank(value: unknown): value is undefined | null {
  return (
    value === undefined || value === null || (typeof value === 'string' && /^\s*(|na|n\/a|null|nan)\s*$/i.test(value))
  );
}

export function wholeNumber(field: string, value: unknown): number | undefined {
  if (isBlank(value)) return undefined;
  let number = value;
  if (typeof value === 'string') {
    const text = value.trim().replace('−', '-');
    const digits = /^[-+]?\d{1,3}([,.'’\s]\d{3})+$/.test(text)
      ? text.replace(/[^-\d]/g, '')
      : text.replace(/[.,]0+$/, '');
    // A spreadsheet writes 78 as 7.8E+01 if told to, but a long id so only after rounding it.
    if (/^[-+]?(\d+|\d(\.\d+)?e\+?0?[0-4])$/i.test(digits)) number = Number(digits);
  }
  if (!Number.isSafeInteger(number)) throw new Error(`${field} is not a whole number: ${quote(value)}`);
  return number as number;
}

const CLOCK = String.raw`(?:(?:T|,?\s+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]m)?\s*(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?$`;
const YEAR_FIRST = new RegExp(String.raw`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)${CLOCK}`, 'i');
const YEAR_LAST = new RegExp(String.raw`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)${CLOCK}`, 'i');
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;
const DAY_MS = 86_400_000;

/** What a date such as 01/02/2024 shows of the order of day and month. Undefined if the question does not arise. */
export function orderShownBy(value: string): DateOrder | 'either' | undefined {
  const match = YEAR_LAST.exec(value.trim());
  if (!match || Number(match[1]) === Number(match[2])) return undefined;
  if (Number(match[1]) > 12) return 'dmy';
  if (Number(match[2]) > 12) return 'mdy';
  return /^\s*\d+\./.test(value) ? 'dmy' : 'either';
}

function fromParts(year: number, month: number, day: number, clock: (string | undefined)[]): number {
  const [hour = '0', minute = '0', second = '0', fraction = '0', half, zone = 'z'] = clock;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const date = Date.UTC(year < 100 ? year + 2000 : year, month - 1, day);
  if (new Date(date).getUTCMonth() !== month - 1 || hours > 23 || Number(minute) > 59) return Number.NaN;
  const offset = /^([-+])(\d\d):?(\d\d)?/.exec(zone);
  const ahead = offset ? Number(`${offset[1]}1`) * (Number(offset[2]) * 60 + Number(offset[3] ?? 0)) : 0;
  return (
    date +
    ((hours * 60 + Number(minute) - ahead) * 60 + Number(second)) * 1000 +
    Math.round(Number(`0.${fraction}`) * 1000)
  );
}

function parseTime(field: string, text: string, order: DateOrder | undefined): number {
  const iso = YEAR_FIRST.exec(text);
  if (iso) return fromParts(Number(iso[1]), Number(iso[2]), Number(iso[3]), iso.slice(4));
  const local = YEAR_LAST.exec(text);
  if (local) {
    const shown = orderShownBy(text);
    if (shown === 'either' && !order)
      throw new Error(`${field} ${quote(text)} could be day first or month first: say which with --date-order`);
    const [day, month] = (shown === 'either' ? order : shown) === 'dmy' ? [local[1], local[2]] : [local[2], local[1]];
    return fromParts(Number(local[3]), Number(month), Number(day), local.slice(4));
  }
  if (/^\d{5}([.,]\d+)?$/.test(text)) return Math.round((Number(text.replace(',', '.')) - 25_569) * 86_400) * 1000; // A spreadsheet's day number.
  if (/^(19|20)\d{6}$/.test(text))
    return fromParts(Number(text.slice(0, 4)), Number(text.slice(4, 6)), Number(text.slice(6)), []);
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{12,13}$/.test(text)) return Number(text);
  return MONTH_NAME.test(text)
    ? Date.parse(/(z|utc|gmt|:\d\d ?[-+]\d\d:?\d\d)$/i.test(text) ? text : `${text} UTC`)
    : Number.NaN;
}

/** Milliseconds. A time with no zone is UTC, as in the dumps. */
export function timeOf(field: string, value: unknown, order?: DateOrder): number | undefined {
  if (isBlank(value)) return undefined;
  const time = parseTime(field, String(value).trim(), order);
  if (!(time >= 0 && time < 84_000 * DAY_MS)) throw new Error(`${field} is not a date: ${quote(value)}`);
  return time;
}

/** A list, or `<a><b>`, `|a|b|`, `a|b`, `a, b` or `['a', 'b']`. */
export function tagsOf(value: unknown): string[] | undefined {
  // `null` and `nan` are real tags, so only emptiness counts as blank here.
  if (value === undefined || value === null || value === '' || value === 'NA') return undefined;
  const parts = Array.isArray(value) ? value : [value];
  if (parts.some((part) => typeof part !== 'string')) throw new Error(`tags must be text: ${quote(value)}`);
  return parts.flatMap((part: string) => part.toLowerCase().split(/[<>|,;\s[\]'"]+/)).filter(Boolean);
}
