import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SHIPPED_MODEL } from '#shared/paths';
import { DATA } from './corpus.ts';
import { skg } from './measure.ts';

// Fails if the shipped model scores less on dev than its model card says.

/** Processors round a little differently. */
const SLACK = 0.3;
const dev = join(DATA, 'labelled/dev.jsonl');

if (existsSync(dev)) {
  const [, ...stated] = /^\| dev \| ([\d.]+) \| ([\d.]+) /m.exec(
    readFileSync(join(SHIPPED_MODEL, 'README.md'), 'utf8'),
  )!;
  const { entities, relations } = JSON.parse((await skg(['evaluate', dev, '--json'])).out);
  const measured = [entities.strict.f1, relations.strict.f1];
  console.log(`Strict F1 on dev: ${measured.join(' / ')}; the model card says ${stated.join(' / ')}`);
  if (measured.some((score, at) => score < Number(stated[at]) - SLACK)) process.exitCode = 1;
} else console.log(`The dev score was NOT checked: ${dev} is not here.`);
