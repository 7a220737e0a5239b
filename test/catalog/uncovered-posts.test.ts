import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project } from '../support/project.js';

const SCRIPT = join(import.meta.dirname, '../../scripts/uncovered-posts.mjs');
const run = (files) => spawnSync(process.execPath, [SCRIPT, project(files).root], { encoding: 'utf8' });
const manifest = (name) => ({ 'package.json': JSON.stringify({ name, version: '1.0.0' }) });

it('lists the POSTs that have no row, or only a catch-all', () => {
  const { stdout } = run({
    ...manifest('stripe'),
    'esm/resources/Climate/Orders.js': `export class Orders {
      create(params) { return this._makeRequest('POST', '/v1/climate/orders', params); }
      retire(id) { return this._makeRequest('POST', \`/v1/climate/orders/\${id}/retire\`); }
      pdf(id) { return this._makeRequest('GET', \`/v1/climate/orders/\${id}/pdf\`); }
    }`,
    'api/resources/giftCards/resources/loads/client/Client.js': `class Loads {
      create(request) { return this.__create(request); }
      __create(body) { return fetcher({ url: join(base, 'v2/loads'), method: 'POST', contentType: 'application/json', body }); }
    }`,
    'resources/pay-runs/pay-runs.mjs': `export class Runs { start(body) { return this._client.post('/v1/runs', { body }); } }`,
  });
  expect(stdout.trim().split('\n')).toEqual([
    'climate.orders.retire  POST /v1/climate/orders/…/retire',
    'giftCards.loads.create  POST v2/loads',
    'payRuns.start  POST /v1/runs',
    'stripe 1.0.0: no row covers 3 of 4 POST operations.',
  ]);
});

it.each([
  [{ 'index.js': '' }, 'Cannot read the package.json'],
  [{ 'package.json': '{}' }, 'has no name'],
  [manifest('left-pad'), 'left-pad has no POST operations'],
])('says why it cannot read %j', (files, reason) => {
  expect(run(files)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
});
