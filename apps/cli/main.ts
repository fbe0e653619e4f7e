#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, InputError, messageOf } from '#shared/errors';
import { log, redact } from '#shared/log';
import { checkNode, VERSION } from '#shared/release';

// `skg ... | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') log('error', `cannot write the output: ${messageOf(error)}`);
  process.exitCode ??= codeOf(error) === 'EPIPE' ? 0 : 1;
});

try {
  checkNode();
  const program = (await import('./program.ts')).createProgram(VERSION);
  for (const command of [program, ...program.commands])
    command.configureOutput({
      outputError: (text, write) => write(redact(text).replace(/(--api-?key=)[^\s']+/, '$1***')),
    });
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
