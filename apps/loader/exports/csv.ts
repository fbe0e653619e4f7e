import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { readRows } from '../graph/rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import {
  EDGE_FIELDS,
  EDGE_KINDS,
  type Fields,
  keyOfNode,
  labelsOf,
  NODE_KINDS,
  NODES,
  propertiesOf,
  TIES,
  tiesOf,
} from '../sinks/elements.ts';
import { writeText } from './write.ts';

/** Sentences hold semicolons, the importer's default, but never the unit separator. */
const ARRAY_DELIMITER = '\u001f';

const headings = (fields: Fields): string[] =>
  Object.entries(fields).map(([name, type]) => `${name}:${type.replace('int', 'long').replace('float', 'double')}`);

function cells(fields: Fields, row: Parameters<typeof propertiesOf>[1]): unknown[] {
  const properties = propertiesOf(fields, row);
  return Object.keys(fields).map((name) => {
    const value = properties[name];
    return Array.isArray(value)
      ? value.map((item) => String(item).replaceAll(ARRAY_DELIMITER, ' ')).join(ARRAY_DELIMITER)
      : String(value ?? '');
  });
}

/** A folder of files for `neo4j-admin database import`. */
export async function exportCsv(ledger: Ledger, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const write = <T>(
    name: string,
    header: string[],
    pages: Iterable<T[]>,
    linesOf: (row: T) => unknown[][],
  ): Promise<void> =>
    writeText(join(folder, `${name}.csv`), function* () {
      yield stringify([header]);
      for (const page of pages) yield stringify(page.flatMap(linesOf));
    });
  for (const kind of NODE_KINDS) {
    const { label, fields } = NODES[kind];
    await write(`nodes-${kind}`, [`:ID(${label})`, ...headings(fields), ':LABEL'], readRows(ledger, kind), (row) => [
      [keyOfNode(kind, row), ...cells(fields, row), labelsOf(kind, row).join(ARRAY_DELIMITER)],
    ]);
    if (kind === 'entity') continue;
    await write(
      `relationships-${kind}`,
      [`:START_ID(${label})`, ':END_ID(Entity)', ':TYPE', 'skg:boolean'],
      readRows(ledger, kind),
      (row) => tiesOf(row).map((id) => [keyOfNode(kind, row), id, TIES[kind], 'true']),
    );
  }
  for (const kind of EDGE_KINDS) {
    const fields = EDGE_FIELDS[kind];
    await write(
      `relationships-${kind}`,
      [':START_ID(Entity)', ':END_ID(Entity)', ':TYPE', ...headings(fields)],
      readRows(ledger, kind),
      (row) => [[row.from, row.to, row.type, ...cells(fields, row)]],
    );
  }
}
