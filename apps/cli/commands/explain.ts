import type { Evidence } from '#shared/graph';
import { Ledger } from '../../loader/ledger/ledger.ts';
import {
  type EdgeExplanation,
  type EntityExplanation,
  explainName,
  explainPair,
} from '../../loader/reading/explain.ts';
import { counted, print, printJson, table } from '../print.ts';

const quote = ({ sentence, url, author, license, created }: Evidence): string =>
  `  "${sentence}"\n    ${[url, author ?? 'author not given', license, created?.slice(0, 10)].filter(Boolean).join(' · ')}`;

function describeEntity({ entity, names, consensus }: EntityExplanation): string {
  const lines = [
    `${entity.name} (${entity.type}${entity.scope ? ` of ${entity.scope}` : ''}, ${counted(entity.posts, 'post')}, id ${entity.id})`,
  ];
  if (entity.description) lines.push(`${entity.description} (${entity.descriptionSource})`);
  lines.push(
    '',
    table(
      ['name', 'why'],
      names.map(({ name, reason }) => [name, reason]),
    ),
  );
  if (consensus.length > 0) lines.push('', 'Sentences that give it two names:', ...consensus.map(quote));
  return lines.join('\n');
}

function describeEdge({ from, type, to, edge, evidence }: EdgeExplanation): string {
  const standing = edge
    ? `${counted(edge.support, 'post')}, confidence ${edge.confidence}`
    : from === to
      ? 'one entity'
      : 'not in the graph: too weak, outweighed or overridden';
  return [`${from} ${type} ${to} (${standing})`, ...evidence.map(quote)].join('\n');
}

export async function explain(
  name: string,
  other: string | undefined,
  { data, json }: { data: string; json?: boolean },
): Promise<void> {
  const ledger = Ledger.read(data);
  try {
    if (other === undefined) {
      const found = explainName(ledger, name);
      return json ? printJson(found) : print(found.map(describeEntity).join('\n\n'));
    }
    const found = explainPair(ledger, name, other);
    return json
      ? printJson(found)
      : print(found.map(describeEdge).join('\n\n') || `No sentence relates ${name} and ${other}.`);
  } finally {
    ledger.close();
  }
}
