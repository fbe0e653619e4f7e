import { log } from '#shared/log';
import type { SentenceRecord } from '#shared/sentence';
import { serveExplorer } from '../../explorer/server.ts';
import { Extractor, type ExtractorOptions } from '../../extractor/extractor.ts';
import { labelText } from '../../extractor/records.ts';
import { Ledger } from '../../loader/ledger/ledger.ts';
import { LedgerReader } from '../../loader/reading/reader.ts';
import { stopped, stopSignal } from '../lifetime.ts';
import { print } from '../print.ts';

export async function explore(options: ExtractorOptions & { data: string; port: number }): Promise<void> {
  const ledger = Ledger.read(options.data);
  // The model loads only if someone pastes text.
  let extractor: Promise<Extractor> | undefined;
  const extract = async (text: string): Promise<SentenceRecord[]> =>
    labelText(await (extractor ??= Extractor.open({ threads: 1, ...options })), text);
  try {
    const server = await serveExplorer(new LedgerReader(ledger), extract, options.port);
    print(server.url);
    log('info', 'Open that address in a browser. Ctrl-C stops it.');
    await stopped(stopSignal(5));
    server.close();
  } finally {
    ledger.close();
    await extractor?.then(
      (opened) => opened.close(),
      () => {},
    );
  }
}
