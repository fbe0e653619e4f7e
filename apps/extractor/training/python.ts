import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf, ServiceError } from '#shared/errors';
import { CACHE, PACKAGE_ROOT } from '#shared/paths';

const TRAINING = join(PACKAGE_ROOT, 'training');
const LEAST_MINOR = 14;
/** Mirrors of Hugging Face are often set up with a timeout of decades, on which its HTTP client overflows. */
const HUB_SECONDS = Math.min(Number(process.env.HF_HUB_ETAG_TIMEOUT) || 10, 86_400);

async function run(command: string, args: string[], onLine: (line: string) => void = () => {}): Promise<void> {
  const child = spawn(command, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, PYTHONPATH: TRAINING, HF_HUB_ETAG_TIMEOUT: String(HUB_SECONDS) },
  });
  let log = '';
  child.stderr.on('data', (chunk: Buffer) => {
    log = (log + chunk).slice(-4000);
  });
  createInterface(child.stdout).on('line', onLine);
  const code = await new Promise((resolve, reject) => {
    child.on('close', resolve);
    child.on('error', (error) =>
      reject(new ServiceError(`training needs Python 3.${LEAST_MINOR} or later as ${command}: ${messageOf(error)}`)),
    );
  });
  if (code !== 0) throw new ServiceError(`Python failed:\n${log.trim()}`);
}

/** The Python that has the trainer's libraries: `SKG_PYTHON`, or an environment made on first use for each release. */
export async function pythonPath(say: (message: string) => void): Promise<string> {
  if (process.env.SKG_PYTHON) return process.env.SKG_PYTHON;
  let minor = 0;
  await run('python3', ['-c', 'import sys; print(sys.version_info.minor)'], (line) => (minor = Number(line)));
  if (minor < LEAST_MINOR)
    throw new ServiceError(`training needs Python 3.${LEAST_MINOR} or later, and python3 is 3.${minor}`);
  const environment = join(CACHE, `python-3.${minor}`);
  const python = join(environment, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  const requirements = join(TRAINING, 'requirements.txt');
  const installed = join(environment, 'requirements.txt');
  if (!existsSync(installed) || !readFileSync(installed).equals(readFileSync(requirements))) {
    say(`Installing PyTorch into ${environment}. This happens once, and downloads about 3 GB.`);
    await run('python3', ['-m', 'venv', environment]);
    await run(python, ['-m', 'pip', 'install', '--quiet', '-r', requirements]);
    writeFileSync(installed, readFileSync(requirements));
  }
  return python;
}

/** Runs a command of the trainer, which answers in JSON lines. */
export function runTrainer<T>(python: string, args: string[], onMessage: (message: T) => void): Promise<void> {
  return run(python, ['-m', 'skg_training', ...args], (line) => {
    if (line.startsWith('{')) onMessage(JSON.parse(line) as T);
  });
}
