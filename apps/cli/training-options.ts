import type { Option } from 'commander';
import { collect, list, number, option } from './options.ts';

export const training = (): Option[] => [
  option('--network <name>', 'mlm pre-trains an encoder; gate adds a gate to the model given as --encoder')
    .choices(['scl-skg', 'care', 'mlm', 'gate'])
    .default('scl-skg'),
  option('--encoder <name>', 'a BERT or ModernBERT model on Hugging Face, a model folder, or "shipped"').default(
    'sentence-transformers/all-MiniLM-L6-v2',
  ),
  option('--train <file>', 'labelled sentences; may be repeated').argParser(collect).makeOptionMandatory(),
  option('--dev <file>', 'labelled sentences on which to set thresholds'),
  option('--out <dir>', 'the model folder to write').makeOptionMandatory(),
  option('--epochs <n>', 'passes over the data').argParser(number(1, 1000)).default(10),
  option('--batch <n>', 'sentences a step').argParser(number(1)).default(32),
  option('--rate <x>', "the encoder's learning rate (default: by the encoder's size)").argParser(number(0, 1, false)),
  option('--head-rate <x>', 'the learning rate of everything else').argParser(number(0, 1, false)),
  option('--seed <n>', 'of all that is random')
    .argParser(number(0, 2 ** 31))
    .default(1),
  option('--freeze <n>', "leave the encoder's lowest layers as they are, which is faster")
    .argParser(number(0))
    .default(0),
  option('--add-words <n>', 'add this many common words to the vocabulary').argParser(number(0)).default(0),
  option('--name-swap <share>', 'swap this share of names for others of their type')
    .argParser(number(0, 1, false))
    .default(0),
  option('--undirected <types>', 'relation types that have no direction').argParser(list),
  option('--dropout <p>', 'in the heads')
    .argParser(number(0, 0.9, false))
    .default(0.1),
  option('--no-pretrained', "start from random weights of the encoder's size"),
];

export const sclSkg = (): Option[] => [
  option('--heads <kind>', "SCL-SKG: the paper's linear classifiers, or ours")
    .choices(['attentive', 'paper'])
    .default('attentive'),
  option('--contrast <which>', 'SCL-SKG: the contrastive losses')
    .choices(['both', 'entity', 'relation', 'none'])
    .default('both'),
  option('--denominator <which>', 'SCL-SKG: all other samples, or negatives only as printed')
    .choices(['all', 'negatives'])
    .default('all'),
  option('--joint-loss <form>', 'SCL-SKG: equation 15, 13 or 14')
    .choices(['weighted', 'sum', 'product'])
    .default('weighted'),
  option('--negatives <n>', 'SCL-SKG: negative spans, and pairs, a sentence').argParser(number(1)).default(100),
  option('--no-span-filter', 'SCL-SKG: consider every span'),
];

export const care = (): Option[] => [
  option('--care-layers <n>', 'CARE: co-attention layers').argParser(number(1, 8)).default(3),
  option('--kernel <n>', 'CARE: the size of the convolution').choices(['3', '1']).default('3'),
  option('--no-distance', 'CARE: no distance embedding'),
  option('--no-shared', 'CARE: no shared representation in the tables'),
  option('--no-co-attention', 'CARE: no co-attention'),
];
