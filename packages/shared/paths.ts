import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of package.json, from the sources and from dist/ alike. */
export const PACKAGE_ROOT = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../..' : '../../..', import.meta.url),
);

export const SHIPPED_MODEL = join(PACKAGE_ROOT, 'models', 'skg-small');

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'skg');

export const DEFAULT_DATA = '.skg';
