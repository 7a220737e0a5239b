import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const ROOT = new URL('../../', import.meta.url);
const DOCS = readdirSync(new URL('docs', ROOT), { recursive: true }).filter((path) => path.endsWith('.md'));

const proseOf = (url) => readFileSync(url, 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub makes them of headings. */
const anchorsOf = (url) =>
  Array.from(proseOf(url).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    `#${heading.replace(/[^\w -]/g, '').replaceAll(' ', '-')}`.toLowerCase(),
  );

const isBroken = (url) => !existsSync(url) || (url.hash !== '' && !anchorsOf(url).includes(url.hash));

it.each(['README.md', 'CHANGELOG.md', ...DOCS.map((path) => `docs/${path}`)])(
  '%s links to pages and headings that exist',
  (path) => {
    const page = new URL(path, ROOT);
    const links = proseOf(page).match(/(?<=\]\()(?!https?:)[^)\s]+/g) ?? [];
    expect(links.filter((link) => isBroken(new URL(link, page)))).toEqual([]);
  },
);
