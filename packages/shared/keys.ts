import type { Heading } from './messages.ts';

export function keyOf(site: string, kind: Heading['kind'], ref: string | number): string {
  return kind === 'wiki' || kind === 'synonym' ? `${site}/${kind}/${ref}` : `${site}/${ref}`;
}

const OWN_DOMAINS: Record<string, string> = {
  stackoverflow: 'stackoverflow.com',
  serverfault: 'serverfault.com',
  superuser: 'superuser.com',
  askubuntu: 'askubuntu.com',
  stackapps: 'stackapps.com',
  mathoverflow: 'mathoverflow.net',
};

/** One spelling for each site: `StackOverflow.com` and `stackoverflow` are the same. */
export function siteName(site: string): string {
  const name = site
    .toLowerCase()
    .replace(/\.stackexchange\.com$/, '')
    .replace(/(?<=\.stackoverflow)\.com$/, '');
  return Object.keys(OWN_DOMAINS).find((own) => OWN_DOMAINS[own] === name) ?? name;
}

export function siteUrl(site: string): string {
  if (site.endsWith('.stackoverflow')) return `https://${site}.com`;
  return `https://${OWN_DOMAINS[site] ?? (/\.(com|net|org|invalid)$/.test(site) ? site : `${site}.stackexchange.com`)}`;
}

export function urlOf({ site, kind, ref }: Pick<Heading, 'site' | 'kind' | 'ref'>): string {
  if (kind === 'question' || kind === 'answer') return `${siteUrl(site)}/${kind[0]}/${ref}`;
  return `${siteUrl(site)}/tags/${encodeURIComponent(ref)}/info`;
}
