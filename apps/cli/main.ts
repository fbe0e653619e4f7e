#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CommanderError } from 'commander';
import { codeOf, InputError, messageOf } from '#shared/errors';
import { log, redact } from '#shared/log';
import { PACKAGE_ROOT } from '#shared/paths';

const { version, engines } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));
// npm only warns, and an older Node would fail in the middle of a run.
if (Number.parseInt(process.versions.node, 10) < Number(engines.node.replace('>=', ''))) {
  log('error', `skg needs Node ${engines.node}, and this is ${process.version}`);
  process.exit(2);
}
const { createProgram } = await import('./program.ts');

// `skg ... | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') log('error', `cannot write the output: ${messageOf(error)}`);
  process.exitCode ??= codeOf(error) === 'EPIPE' ? 0 : 1;
});

const program = createProgram(version);
for (const command of [program, ...program.commands])
  command.configureOutput({
    outputError: (text, write) => write(redact(text).replace(/(--api-?key=)[^\s']+/, '$1***')),
  });
try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError) && codeOf(error) !== 'EPIPE')
    log('error', process.env.SKG_DEBUG ? String((error as Error).stack) : messageOf(error));
  process.exitCode =
    error instanceof CommanderError
      ? error.exitCode && 2
      : error instanceof InputError
        ? 2
        : codeOf(error) === 'EPIPE'
          ? 0
          : 1;
}
