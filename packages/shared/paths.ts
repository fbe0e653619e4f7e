import { homedir } from 'node:os';
import { join } from 'node:path';

/** The folder of package.json, from the sources and from dist/ alike. */
export const PACKAGE_ROOT = join(import.meta.dirname, import.meta.filename.endsWith('.ts') ? '../..' : '../../..');

export const SHIPPED_MODEL = join(PACKAGE_ROOT, 'models', 'skg-small');

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'skg');

export const DEFAULT_DATA = '.skg';
