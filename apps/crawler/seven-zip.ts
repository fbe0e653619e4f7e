import { spawn, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { InputError } from '#shared/errors';

export const SEVEN_ZIP = ['7zz', '7z', '7za', '7zr'];
// An empty password makes an encrypted archive fail rather than prompt; -spd turns wildcards off.
const SWITCHES = ['-p', '-spd', '--'];

export interface Member {
  path: string;
  size: number;
  open(): Readable;
}

/** The files of a .7z archive, each to be streamed through the 7-Zip program. */
export function listArchive(archive: string): Member[] {
  for (const program of SEVEN_ZIP) {
    const listing = spawnSync(program, ['l', '-slt', '-ba', ...SWITCHES, resolve(archive)], { encoding: 'utf8' });
    if (listing.error) continue;
    if (listing.status !== 0) throw new InputError(`cannot read ${archive}: 7-Zip says: ${complaint(listing.stderr)}`);
    return [...listing.stdout.matchAll(/^Path = (.*)\r?\nSize = (\d+)/gm)].map(([, path, size]) => ({
      path: path!,
      size: Number(size),
      open: () => extract(program, archive, path!),
    }));
  }
  throw new InputError(
    `cannot read ${archive}: the 7-Zip program (${SEVEN_ZIP.join(', ')}) is not installed. Install it (apt install 7zip, brew install sevenzip), or unpack the archive`,
  );
}

const complaint = (stderr: string): string => stderr.trim().replace(/\s+/g, ' ').slice(0, 300);

function extract(program: string, archive: string, member: string): Readable {
  const child = spawn(program, ['x', '-so', ...SWITCHES, resolve(archive), member], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const bytes = new PassThrough({ highWaterMark: 1 << 18 });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  // The stream ends only once 7-Zip has checked the data.
  child.stdout.pipe(bytes, { end: false });
  child.on('close', (code) =>
    code === 0 ? bytes.end() : bytes.destroy(new Error(`7-Zip says: ${complaint(stderr)}`)),
  );
  return bytes.on('close', () => child.kill());
}
