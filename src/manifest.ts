import { createRequire } from 'node:module';

/** Found by the package's own name, which works from the sources and from the build alike. */
const require = createRequire(import.meta.url);
const MANIFEST = 'eslint-plugin-retry-safety/package.json';

export const { name, version } = require(MANIFEST) as { name: string; version: string };
export const manifestPath: string = require.resolve(MANIFEST);
