import { type GraphReport, OUTCOMES, type RunReport } from '#shared/loader-api';
import { printable } from '#shared/log';
import { duration } from './progress.ts';

const NARROWEST = 20;

export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);
export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value)}\n`);
export const count = (value: number): string => value.toLocaleString('en');
export const counted = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;

export function cellText(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value) && value.every((item) => typeof item !== 'object')) return value.join(', ');
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** On a terminal the widest columns are shortened until the table fits. Links are never cut. */
export function table(columns: string[], rows: unknown[][]): string {
  const cells = [columns, ...rows.map((row) => row.map((value) => cellText(value).replace(/\s+/g, ' ')))];
  const widths = columns.map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]!.length), 0));
  const cuttable = (at: number): boolean => widths[at]! > NARROWEST && !cells[1]?.[at]?.startsWith('https://');
  for (
    let over = widths.reduce((sum, width) => sum + width + 2, -2) - (process.stdout.columns || Infinity);
    over > 0;
    over--
  ) {
    const [widest] = [...widths.keys()].filter(cuttable).sort((a, b) => widths[b]! - widths[a]!);
    if (widest === undefined) break;
    widths[widest]!--;
  }
  const numeric = columns.map((_, at) => rows.length > 0 && rows.every((row) => typeof row[at] === 'number'));
  const fit = (text: string, at: number): string =>
    text.length > widths[at]!
      ? `${text.slice(0, widths[at]! - 1)}…`
      : numeric[at]
        ? text.padStart(widths[at]!)
        : text.padEnd(widths[at]!);
  const lines = cells.map((row) => row.map(fit).join('  ').trimEnd());
  return [lines[0], widths.map((width) => '─'.repeat(width)).join('  '), ...lines.slice(1)].join('\n');
}

export function describeGraph({ entities, relations, changes, topNewFacts }: GraphReport): string {
  const moves = Object.entries(changes).map(
    ([what, { added, removed }]) => `${what} +${count(added)} −${count(removed)}`,
  );
  const lines = [
    `Graph: ${counted(entities, 'entity', 'entities')} and ${counted(relations, 'edge')} (${moves.join(', ')})`,
  ];
  if (topNewFacts.length > 0)
    lines.push(
      '',
      table(
        ['top new facts', 'posts', 'evidence'],
        topNewFacts.map((fact) => [
          `${fact.from} ${fact.type} ${fact.to}`,
          fact.support,
          fact.evidence.replace(/(?<=^.{100}).+/su, '…'),
        ]),
      ),
    );
  return lines.join('\n');
}

export function describeRun(report: RunReport): string {
  const outcomes = OUTCOMES.filter((outcome) => report[outcome] > 0);
  const besides = [
    report.rechecked > 0 && `${count(report.rechecked)} known posts checked for deletion`,
    report.ignored > 0 && `${counted(report.ignored, 'row')} left out as no question, answer or tag wiki excerpt`,
    report.notProse > 0 && `${counted(report.notProse, 'sentence')} left out as pasted logs or code`,
  ];
  return [
    `Read ${counted(report.posts, 'post')} in ${duration(report.seconds)}${outcomes.length > 0 ? ': ' : ''}${outcomes.map((outcome) => `${count(report[outcome])} ${outcome}`).join(', ')}`,
    report.sentences > 0 &&
      `Extracted ${counted(report.sentences, 'sentence')}, ${count(Math.round(report.sentences / report.seconds))} a second`,
    ...besides,
    report.stopped && `Stopped early, because ${report.stopped}. The next run goes on from here.`,
    describeGraph(report),
  ]
    .filter(Boolean)
    .join('\n');
}
