import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import { InputError, messageOf, ServiceError } from '#shared/errors';
import type { Window } from './windows.ts';

process.env.ORT_DISABLE_TELEMETRY = '1';
export const ort = createRequire(import.meta.url)('onnxruntime-node') as typeof import('onnxruntime-node');

ort.env.logLevel = 'fatal';

export type Provider = 'cpu' | 'cuda' | 'webgpu';
export type Session = InferenceSession;

/** A CPU session has one thread: a session for each core is faster than one across them. */
export async function openGraph(folder: string, name: string, provider: Provider): Promise<Session> {
  const file = join(folder, `${name}.${provider === 'cpu' ? 'cpu' : 'gpu'}.onnx`);
  try {
    return await ort.InferenceSession.create(file, {
      executionProviders: [provider],
      // It would keep a plan for every shape of input that it has ever seen.
      enableMemPattern: false,
      // Its arena would keep for good what the most crowded sentence needed.
      enableCpuMemArena: false,
      intraOpNumThreads: 1,
      interOpNumThreads: 1,
      logSeverityLevel: 4,
    });
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    if (provider === 'cpu') throw new InputError(`cannot load the model ${file}: ${cause}`);
    throw new ServiceError(`the device ${provider} is not available: ${cause}`);
  }
}

/** Rows of small whole numbers as an int64 tensor; short rows are padded with zeros. */
export function integers(rows: number[][]): Tensor {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  // Writing the low halves avoids making a BigInt of each value.
  const halves = new Int32Array(rows.length * width * 2);
  for (let n = 0; n < rows.length; n++) {
    const row = rows[n]!;
    for (let at = 0; at < row.length; at++) halves[(n * width + at) * 2] = row[at]!;
  }
  return new ort.Tensor('int64', new BigInt64Array(halves.buffer), [rows.length, width]);
}

export function piecesOf(windows: Window[]): { ids: Tensor; shapes: Tensor } {
  return { ids: integers(windows.map(({ ids }) => ids)), shapes: integers(windows.map(({ shapes }) => shapes)) };
}
