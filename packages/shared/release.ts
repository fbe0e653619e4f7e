import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from './errors.ts';
import { PACKAGE_ROOT } from './paths.ts';

const { version, engines } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));

export const VERSION: string = version;

/** npm only warns, and an older Node would fail in the middle of a run. */
export function checkNode(): void {
  if (Number.parseInt(process.versions.node, 10) < Number(engines.node.replace('>=', '')))
    throw new InputError(`skg needs Node ${engines.node}, and this is ${process.versions.node}`);
}
