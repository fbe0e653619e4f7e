/** The call or its input is unusable, so trying again will not help. Exit code 2. */
export class InputError extends Error {
  override name = 'InputError';
}

/** A server, device or disk let us down; the same call may work later. Exit code 1. */
export class ServiceError extends Error {
  override name = 'ServiceError';
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | null)?.code ?? '');
}

const FILE_CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
  Z_BUF_ERROR: 'the gzip data ends early',
  Z_DATA_ERROR: 'the gzip data is damaged',
};

export function unreadable(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError(`cannot read ${path}: ${FILE_CAUSES[codeOf(error)] ?? messageOf(error)}`);
}

/** The first thing that a zod schema found wrong, as `field: cause`. */
export function firstIssue(error: { issues: { path: PropertyKey[]; message: string }[] }): string {
  const [issue] = error.issues;
  return issue?.path.length ? `${issue.path.join('.')}: ${issue.message}` : (issue?.message ?? 'invalid');
}
