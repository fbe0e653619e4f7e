import { escapeUTF8 } from 'entities/escape';
import { readRows } from '../graph/rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { EDGE_FIELDS, EDGE_KINDS, type Fields, NODES, propertiesOf } from '../sinks/elements.ts';
import { writeText } from './write.ts';

const TYPES: Record<string, string> = { int: 'long', float: 'double', boolean: 'boolean' };

/** XML 1.0 has no way to write most control characters. */
const text = (value: unknown): string =>
  escapeUTF8((Array.isArray(value) ? value.join(' | ') : String(value)).replace(/[\p{Cc}\ufffe\uffff]/gu, ' '));

const keys = (of: string, fields: Fields): string =>
  Object.entries(fields)
    .map(
      ([name, type]) =>
        `<key id="${of}-${name}" for="${of}" attr.name="${name}" attr.type="${TYPES[type] ?? 'string'}"/>\n`,
    )
    .join('');

const data = (of: string, properties: object): string =>
  Object.entries(properties)
    .map(([name, value]) => `<data key="${of}-${name}">${text(value)}</data>`)
    .join('');

/** Entities and the edges between them, for Gephi, which reads `label` and `weight`. Lists are joined by ` | `. */
export function exportGraphml(ledger: Ledger, path: string): Promise<void> {
  const { id: _id, ...fields } = NODES.entity.fields;
  return writeText(path, function* () {
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n';
    yield keys('node', { label: 'string', ...fields }) +
      keys('edge', { label: 'string', weight: 'float', ...EDGE_FIELDS.edge, ...EDGE_FIELDS.similar });
    yield '<graph id="skg" edgedefault="directed">\n';
    for (const page of readRows(ledger, 'entity')) {
      yield page
        .map(
          (row) =>
            `<node id="${text(row.id)}">${data('node', { label: row.name, ...propertiesOf(fields, row) })}</node>\n`,
        )
        .join('');
    }
    for (const kind of EDGE_KINDS) {
      for (const page of readRows(ledger, kind)) {
        yield page
          .map((row) => {
            const properties = {
              label: row.type,
              weight: 'support' in row ? row.support : row.score,
              ...propertiesOf(EDGE_FIELDS[kind], row),
            };
            return `<edge source="${text(row.from)}" target="${text(row.to)}">${data('edge', properties)}</edge>\n`;
          })
          .join('');
      }
    }
    yield '</graph>\n</graphml>\n';
  });
}
