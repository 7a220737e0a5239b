import { rules } from 'eslint-plugin-retry-safety';

console.log(JSON.stringify(Object.entries(rules).map(([name, { meta }]) => [name, meta.docs.url])));
