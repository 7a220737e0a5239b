import { readFileSync } from 'node:fs';

/** A page under `docs/`, as the code blocks under each of its headings. */
export function page(path) {
  const text = readFileSync(new URL(`../../docs/${path}.md`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
  const sections = new Map(text.split(/^## /m).map((section) => [section.split('\n')[0], section]));
  const blocks = (heading, language = 'js') =>
    Array.from(
      sections.get(heading).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms')),
      ([, code]) => code,
    );
  return { headings: [...sections.keys()].slice(1), blocks };
}
