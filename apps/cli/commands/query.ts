import { InputError } from '#shared/errors';
import { log } from '#shared/log';
import { COOKBOOK } from '../../loader/reading/cookbook.ts';
import { type QueryOptions, runQuery, savedCypher } from '../../loader/reading/query.ts';
import { cellText, print, printJson, table } from '../print.ts';

interface Options extends QueryOptions {
  saved?: string | true;
  param?: string[];
  json?: boolean;
  csv?: boolean;
}

/** In your own Cypher a value that reads as a JSON number, list or quoted string is that. The cookbook's are all names. */
function parametersOf(pairs: string[], typed: boolean): Record<string, unknown> {
  const entries = pairs.map((pair) => {
    const [, key, text] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new InputError(`--param must be key=value: "${pair}"`);
    try {
      return [key, typed ? JSON.parse(text!) : text!.trim()];
    } catch {
      return [key, text];
    }
  });
  return Object.fromEntries(entries);
}

export async function query(cypher: string | undefined, options: Options): Promise<void> {
  const { saved } = options;
  if (saved === true)
    return print(
      table(
        ['name', 'parameters', 'question'],
        Object.entries(COOKBOOK).map(([name, { parameters, about }]) => [name, parameters, about]),
      ),
    );
  if (!cypher?.trim() === !saved)
    throw new InputError('give either Cypher or --saved NAME; `skg query --saved` lists the names');
  const parameters = parametersOf(options.param ?? [], !saved);
  const { columns, rows } = await runQuery(saved ? savedCypher(saved, parameters) : cypher!, {
    ...options,
    parameters,
  });
  const cells = rows.map((row) => columns.map((column) => row[column]));
  if (options.json) return printJson(rows);
  if (options.csv) {
    const { stringify } = await import('csv-stringify/sync');
    // A number is no formula, even a negative one.
    const asText = (value: unknown): unknown =>
      typeof value === 'number' ? value : cellText(value).replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r])/, "'");
    return void process.stdout.write(
      stringify(
        [columns, ...cells].map((row) => row.map(asText)),
        { quoted_match: /[;\t]/ },
      ),
    );
  }
  if (rows.length > 0) print(table(columns, cells));
  else log('info', saved ? 'No rows. `skg explain NAME` shows whether the graph knows a name.' : 'No rows.');
}
