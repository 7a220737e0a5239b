import { join } from 'node:path';
import { reportsIn } from './reports.mjs';
import { checkoutOf } from './tables.mjs';

/** Where a report counts for a site: its own lines, and each `path:first-last` in `also`. */
function placesOf({ path, start_line, end_line, also = '' }) {
  return [`${path}:${start_line}-${end_line}`, ...also.split(',').filter(Boolean)].map((place) => {
    const match = /^(?<path>.+):(?<first>\d+)-(?<last>\d+)$/.exec(place.trim());
    if (!match) throw new Error(`"${place}" is not of the form path:first-last.`);
    return match.groups;
  });
}

const isAt = (site, { path, line, rule }) =>
  site.rule.split(',').includes(rule) &&
  placesOf(site).some((place) => place.path === path && Number(place.first) <= line && line <= Number(place.last));

/** Lints the labelled files, and prints each site whose verdict differs from its label, and the totals. */
export async function score(folder, sites) {
  const presetsOf = new Map();
  for (const checkout of new Set(sites.map(checkoutOf))) {
    const root = join(folder, checkout);
    const own = sites.filter((site) => checkoutOf(site) === checkout);
    const files = new Set(own.flatMap(placesOf).map(({ path }) => join(root, path)));
    const reports = await reportsIn(root, [...files]);
    for (const site of own) {
      const { label, preset, path, start_line, rule } = site;
      const presets = reports.filter((report) => isAt(site, report)).map((report) => report.preset);
      presetsOf.set(site, presets);
      if (presets.includes(preset) !== (label === 'bug'))
        console.log(`${label === 'bug' ? 'missed' : 'wrong'} ${checkout}/${path}:${start_line} ${rule} (${preset})`);
    }
  }

  const share = (preset, label, isCounted) => {
    const counted = sites.filter((site) => site.label === label && isCounted(site));
    return `${counted.filter((site) => presetsOf.get(site).includes(preset)).length} of ${counted.length}`;
  };
  // `strict` owes every bug that `recommended` does, and `recommended` must spare every site that `strict` must.
  for (const preset of ['recommended', 'strict']) {
    const found = share(preset, 'bug', (site) => preset === 'strict' || site.preset === preset);
    const wrong = share(preset, 'safe', (site) => preset === 'recommended' || site.preset === preset);
    console.log(`${preset}: ${found} bugs found, ${wrong} safe sites reported`);
  }
}
