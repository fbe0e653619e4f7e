import { createRequire } from 'node:module';
import type { Logger } from 'pino';

type Level = 'info' | 'warn' | 'error';

let json: Logger | undefined;

export function logAsJson(): void {
  const pino = createRequire(import.meta.url)('pino') as typeof import('pino');
  json = pino.pino(
    { base: { pid: process.pid }, formatters: { level: (level) => ({ level }) } },
    pino.destination({ fd: 2, sync: true }),
  );
}

export const logsAreJson = (): boolean => json !== undefined;

/** Takes out the password of any URL, and an API key in any query. */
export function redact(text: string): string {
  return text.replace(/(\/\/[^\s/:@]*:)\S*@/g, '$1***@').replace(/([?&](?:key|password)=)[^&\s]+/gi, '$1***');
}

/** Post text may hold control characters, which a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

export function log(level: Level, message: string, fields: object = {}): void {
  const text = redact(message);
  if (json) json[level](fields, text);
  else
    process.stderr.write(
      `${process.stderr.isTTY ? '\r\x1b[K' : ''}${level === 'info' ? '' : `${level === 'warn' ? 'warning' : 'skg'}: `}${printable(text)}\n`,
    );
}
