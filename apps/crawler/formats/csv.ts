import { pipeline } from 'node:stream';
import { parse } from 'csv-parse';
import { InputError, messageOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { type Entry, entriesOf } from '../source.ts';
import { orderShownBy } from '../values.ts';
import type { Reading } from './format.ts';
import { peek } from './peek.ts';
import { COLUMNS, type Column, DATE_COLUMNS, documentOfRow, type PostsRow } from './posts-table.ts';

const plain = (heading: string): string => heading.toLowerCase().replace(/[^a-z]/g, '');
const HEADINGS = new Map<string, Column>([
  ...COLUMNS.map((column) => [plain(column), column] as const),
  ['postid', 'Id'],
  ['postlink', 'Id'],
  ['posttype', 'PostTypeId'],
  ['type', 'PostTypeId'],
  ['created', 'CreationDate'],
  ['updated', 'LastEditDate'],
  ['displayname', 'OwnerDisplayName'],
]);
const SEPARATORS = [',', ';', '\t', '|'];
const HEADER_WITHIN = 20_000;
/** Rows wait, up to this many, for a date that shows whether day or month comes first. */
const UNDECIDED_ROWS = 5000;
const GROUP = 100;

interface Header {
  line: number;
  delimiter: string;
  columns: (Column | undefined)[];
}

/** The first line that names an id and a body, under any separator. Of repeated columns, the first counts. */
function findHeader(head: string, name: string): Header {
  for (const [at, line] of head.split(/\r\n?|\n/).entries()) {
    for (const delimiter of SEPARATORS) {
      const all = line.split(delimiter).map((heading) => HEADINGS.get(plain(heading)));
      const columns = all.map((column, place) => (all.indexOf(column) === place ? column : undefined));
      if (columns.includes('Id') && columns.includes('Body')) return { line: at + 1, delimiter, columns };
    }
  }
  throw new InputError(`${name} is not Posts.xml, JSON, or CSV with the columns Id and Body`);
}

interface Row {
  line: number;
  cells: string[];
}

async function* readRows(
  text: AsyncIterable<string>,
  { line, delimiter }: Header,
): AsyncGenerator<Row | { line: number; error: string }> {
  const parser = parse({
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    from_line: line + 1,
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: LIMITS.rowCharacters,
    // Rows before a broken one must still come out, which they would not if the stream failed.
    skip_records_with_error: true,
    on_skip: (error) => void parser.push(error),
  });
  let next = line + 1;
  for await (const cells of pipeline(text, parser, () => {}) as AsyncIterable<string[] | Error>) {
    if (cells instanceof Error) {
      yield { line: next, error: `${messageOf(cells)}; nothing after it can be read` };
      return;
    }
    if (cells.some((cell) => cell.trim())) yield { line: next, cells };
    next += 1 + cells.reduce((breaks, cell) => breaks + (cell.match(/\r\n?|\n/g)?.length ?? 0), 0);
  }
}

/** Data Explorer, BigQuery and Kaggle exports, also after a spreadsheet saved them. */
export async function* readCsv(chunks: AsyncIterable<string>, given: Reading): AsyncGenerator<Entry[]> {
  const { head, text } = await peek(chunks, HEADER_WITHIN);
  const header = findHeader(head, given.name);
  const { columns } = header;
  const reading = { ...given };
  const dates = DATE_COLUMNS.map((column) => columns.indexOf(column));
  const where = (line: number): string => `${reading.name}, line ${line}`;
  const read = ({ line, cells }: Row): Entry[] =>
    entriesOf(
      () => where(line),
      String(line),
      () => {
        if (cells.length <= columns.indexOf('Body') || cells.slice(columns.length).some((cell) => cell.trim())) {
          throw new Error(`the row has ${cells.length} cells, and the header has ${columns.length}`);
        }
        const row: PostsRow = {};
        for (const [place, column] of columns.entries()) if (column) row[column] = cells[place];
        // Files joined end to end repeat their header.
        return [HEADINGS.get(plain(row.Id ?? '')) === 'Id' ? undefined : documentOfRow(row, reading)];
      },
    );

  let waiting: Row[] = [];
  let doubt: string | undefined;
  const refuse = (): never => {
    throw new InputError(`${doubt} could be day first or month first: say which with --date-order dmy or mdy`);
  };
  const broken: Entry[] = [];
  for await (const row of readRows(text, header)) {
    if ('error' in row) {
      broken.push({ failure: { where: where(row.line), reason: row.error } });
      break;
    }
    for (const value of reading.dateOrder ? [] : dates.map((place) => row.cells[place] ?? '')) {
      const shown = orderShownBy(value);
      if (shown === 'either') doubt ??= `${where(row.line)}: the date "${value}"`;
      else reading.dateOrder ??= shown;
    }
    if (row.line > reading.skip) waiting.push(row);
    if (doubt && !reading.dateOrder) {
      if (waiting.length > UNDECIDED_ROWS) refuse();
    } else if (waiting.length >= GROUP) {
      yield waiting.flatMap(read);
      waiting = [];
    }
  }
  if (doubt && !reading.dateOrder) refuse();
  yield [...waiting.flatMap(read), ...broken];
}
